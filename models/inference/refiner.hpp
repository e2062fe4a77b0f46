#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <contactnet/data/map_output.hpp>
#include <contactnet/models/inference/evidence.hpp>
#include <contactnet/models/inference/target.hpp>
#include <contactnet/models/model.hpp>

namespace [[gnu::visibility("default")]] contactnet {

class Engines;

/// What a user may bring in place of what is otherwise worked out from the evidence.
struct RefinementHints {
  std::optional<ContactMap> rough;
  Tensor pssm;
  Tensor secondary_structure;
  Tensor accessibility;
};

enum class Prediction { contacts, distances_too };

struct RefineResult {
  RunSummary run;
  /// The probability of a contact for each pair.
  ContactMap refined;
  /// The caller's map, or else the best pairs of the one that served, scored by rank.
  ContactMap rough;
  /// [L, 3]: the chances of helix, strand and coil that were used.
  Tensor secondary_structure;
  /// If asked for, [L, L, 37] probabilities: bin 0 lies beyond 20 angstroms, and the rest run from
  /// 2 to 20 in steps of 0.5.
  Tensor distances;
};

/// Predicts a contact map from an alignment, improving on a rough map if given one. It is used,
/// and fails, as a Scorer does.
class Refiner {
 public:
  /// With the shipped weights.
  explicit Refiner(const ContextOptions& options = {});
  explicit Refiner(const Model& model, const ContextOptions& options = {});

  /// Without a rough map, the language model's serves, or else the alignment's couplings. Absent
  /// profiles are predicted. If all are, the evidence keeps the shipped model's first pass, which
  /// the shipped Scorer starts from too.
  RefineResult refine(Evidence& evidence, const RefinementHints& hints = {},
                      Prediction prediction = Prediction::contacts) const;
  RefineResult refine(const Alignment& alignment, const RefinementHints& hints = {}) const;
  RefineResult refine(const Target& target) const;
  RefineResult refine(const std::filesystem::path& msa,
                      const std::filesystem::path& rough = {}) const;

  bool predicts_distances() const;
  /// With the device "auto" this is the CPU's, though jobs may go to a GPU.
  const Context& context() const;
  /// Changes with the model's layers or weights.
  std::string fingerprint() const;

 private:
  std::shared_ptr<const Engines> engines_;
};

/// A target's map and profiles. It has one map at most.
RefinementHints hints_of(const Target& target);

/// Writes the refined map as write_map does. A CASP file's header says what evidence the
/// map rests on.
void write_refined_map(const RefineResult& result, const std::filesystem::path& path,
                       MapOutput output = {});

}  // namespace contactnet
