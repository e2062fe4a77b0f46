#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/selection.hpp>
#include <contactnet/models/inference/evidence.hpp>
#include <contactnet/models/inference/target.hpp>
#include <contactnet/models/model.hpp>

namespace [[gnu::visibility("default")]] contactnet {

class Engines;

/// Whether a pair scored by its confidence is more likely a contact than not.
inline bool is_accepted(const Contact& pair) {
  return pair.score > 0.5F;
}

/// rrQNet's verdict on one map.
struct MapScore {
  /// The candidates in the map's own order, each scored by the chance that it is a true contact.
  std::vector<Contact> contacts;
  /// How many they count for: those in a tie at the list's end count in part.
  int64_t pairs = 0;
  /// The accepted candidates, divided by L; for a complete map or a selection, by `pairs`.
  double score = 0;
  /// The candidates' mean confidence.
  double expected_precision = 0;
  /// These four need a model that predicts every pair, as the shipped one does.
  std::optional<double> expected_recall;
  std::optional<double> expected_f1;
  /// Other pairs that are more likely contacts than not, likeliest first.
  std::vector<Contact> missed;
  /// For each position, the expected F1 of the contacts in which it takes part; NaN if it has no
  /// candidate and probably no contact.
  std::vector<double> residue_f1;
  /// For a structure, each position as its file has it; otherwise empty.
  std::vector<ModelResidue> residues;
  /// The true figures, once add_truth has given them.
  std::optional<Verdict> truth;
};

struct ScoreResult {
  RunSummary run;
  /// In the order given.
  std::vector<MapScore> maps;
  Query query;
  /// [L, 3]: the predicted chances of helix, strand and coil, if the model reads them.
  Tensor secondary_structure;
};

/// Judges the maps that were scored against the true structure too.
void add_truth(ScoreResult& result, std::span<const ContactMap> maps, const NativeContacts& native,
               const PairSelection& selection = {});

/// The maps' indices, from the highest expected F1 down, or else the highest expected precision.
std::vector<size_t> ranking(const ScoreResult& result);

/// The other maps whose figure is within the estimates' error of the best one's.
std::vector<size_t> too_close_to_call(const ScoreResult& result);

/// Positions `first` to `last`, both included, and the mean of their residue_f1.
struct Segment {
  int64_t first = 0;
  int64_t last = 0;
  double f1 = 0;
};

/// The stretches in which most contacts are probably wrong or missing.
std::vector<Segment> suspect_segments(const MapScore& map, const ChainLayout& chains);

/// residue_f1 with each NaN replaced by the mean of the nearest figures on either side.
std::vector<double> filled_residue_f1(const MapScore& map);

/// Estimates how much of a contact map is right. Build it once, and call it from any number of
/// threads. A call throws InputError for bad input or a job too large for the memory, and Cancelled
/// if the observer asks; the scorer stays usable.
class Scorer {
 public:
  /// With the shipped weights.
  explicit Scorer(const ContextOptions& options = {});
  explicit Scorer(const Model& model, const ContextOptions& options = {});

  /// The evidence's share of the work is done once for all the maps. `selection` chooses each
  /// map's candidates, as in candidates_of.
  ScoreResult score(Evidence& evidence, std::span<const ContactMap> maps,
                    const PairSelection& selection = {}) const;
  ScoreResult score(const Target& target, const PairSelection& selection = {}) const;
  ScoreResult score(const Alignment& alignment, std::span<const ContactMap> maps,
                    const PairSelection& selection = {}) const;
  /// From a precision matrix, [1, L, L, 441] on the host, for a model that reads nothing else.
  ScoreResult score(Tensor precision, std::span<const ContactMap> maps,
                    const PairSelection& selection = {}) const;
  ScoreResult score(const std::filesystem::path& msa,
                    const std::vector<std::filesystem::path>& maps,
                    const PairSelection& selection = {}) const;

  /// Reads a 441 x L x L `.npy` file for score(), unless the job would not fit in memory.
  Tensor read_precision(const std::filesystem::path& path) const;

  /// With the device "auto" this is the CPU's, though jobs may go to a GPU.
  const Context& context() const;
  /// Changes with the model's layers or weights.
  std::string fingerprint() const;

 private:
  std::shared_ptr<const Engines> engines_;
};

}  // namespace contactnet
