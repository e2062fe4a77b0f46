#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <contactnet/models/inference/target.hpp>
#include <contactnet/models/model.hpp>

namespace contactnet {

class Engine;

/// Whether a pair scored by its confidence is more likely a contact than not.
inline bool is_accepted(const Contact& pair) {
  return pair.score > 0.5F;
}

struct ScoreOptions {
  static constexpr int64_t all_pairs = std::numeric_limits<int64_t>::max();

  /// How many of a map's best pairs are its candidates; L if not given.
  std::optional<int64_t> top;
};

/// rrQNet's verdict on one map.
struct MapScore {
  /// The candidates in the map's own order, each scored by the chance that it is a true contact.
  std::vector<Contact> contacts;
  /// The accepted candidates, divided by L; with ScoreOptions::top, by all the candidates.
  double score = 0;
  /// The candidates' mean confidence.
  double expected_precision = 0;
  /// These three need a model that predicts every pair, as the shipped one does.
  std::optional<double> expected_recall;
  std::optional<double> expected_f1;
  /// Other pairs that are more likely contacts than not, likeliest first.
  std::vector<Contact> missed;
};

struct ScoreResult {
  RunSummary run;
  /// In the order given.
  std::vector<MapScore> maps;
};

/// Estimates how much of a contact map is right. Build it once, and call it from any number of
/// threads. A call throws InputError for bad input or a job too large for the memory, and Cancelled
/// if the observer asks; the scorer stays usable.
class Scorer {
 public:
  /// With the shipped weights.
  explicit Scorer(const ContextOptions& options = {});
  explicit Scorer(const Model& model, const ContextOptions& options = {});

  /// The alignment's share of the work is done once for all the maps.
  ScoreResult score(const Alignment& alignment, std::span<const ContactMap> maps,
                    const ScoreOptions& options = {}) const;
  /// From a precision matrix, [1, L, L, 441] on the host.
  ScoreResult score(Tensor precision, std::span<const ContactMap> maps,
                    const ScoreOptions& options = {}) const;
  ScoreResult score(const std::filesystem::path& msa,
                    const std::vector<std::filesystem::path>& maps,
                    const ScoreOptions& options = {}) const;

  /// Reads a 441 x L x L `.npy` file for score(), unless the job would not fit in memory.
  Tensor read_precision(const std::filesystem::path& path) const;

  const Context& context() const;
  /// Changes with the model's layers or weights.
  std::string fingerprint() const;

 private:
  std::shared_ptr<const Engine> engine_;
};

}  // namespace contactnet
