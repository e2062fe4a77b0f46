#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <contactnet/models/inference/target.hpp>
#include <contactnet/models/networks/rcmpm.hpp>

namespace contactnet {

class Engine;

struct RefineResult {
  RunSummary run;
  /// The probability of a contact for each pair.
  ContactMap refined;
  /// The caller's map, or else plmDCA's best pairs, scored by rank.
  ContactMap rough;
};

/// Predicts a contact map from an alignment, improving on a rough map if given one. It is used,
/// and fails, as a Scorer does.
class Refiner {
 public:
  /// With the shipped weights.
  explicit Refiner(const ContextOptions& options = {});
  explicit Refiner(const Model& model, const ContextOptions& options = {});

  /// Without a rough map, plmDCA's serves. Absent profiles are predicted from the alignment.
  RefineResult refine(const Alignment& alignment, const RefinementHints& hints = {}) const;
  /// The target has one map at most.
  RefineResult refine(const Target& target) const;
  RefineResult refine(const std::filesystem::path& msa,
                      const std::filesystem::path& rough = {}) const;

  const Context& context() const;
  /// Changes with the model's layers or weights.
  std::string fingerprint() const;

 private:
  std::shared_ptr<const Engine> engine_;
};

/// Writes the refined map as write_contact_map does. A CASP file's header says what evidence the
/// map rests on.
void write_refined_map(const RefineResult& result, const std::filesystem::path& path);

}  // namespace contactnet
