#include <contactnet/models/inference/scorer.hpp>

#include <fmt/format.h>

#include <utility>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/features/precision.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/models/inference/engine.hpp>
#include <contactnet/models/networks/rrqnet.hpp>

namespace contactnet {
namespace {

/// The maps' candidates, not yet judged.
std::vector<MapScore> candidates_of(std::span<const ContactMap> maps, const Query& query,
                                    const ScoreOptions& options) {
  if (maps.empty()) throw InputError("there is no map to score");
  if (options.top && *options.top < 1) throw InputError("at least one pair must be taken");
  std::vector<MapScore> scores;
  for (const ContactMap& map : maps) {
    check_map(map, query);
    scores.push_back({top_contacts(map, options.top.value_or(query.length))});
    if (scores.back().contacts.empty()) {
      throw InputError(fmt::format("map {} of {} has no pair that is {} or more residues apart",
                                   scores.size(), maps.size(), min_separation));
    }
  }
  return scores;
}

void estimate_recall(const Tensor& probabilities, double expected_correct, MapScore& map) {
  const int64_t length = probabilities.dim(1);
  const Tensor is_candidate = candidate_input(map.contacts, length);
  ContactMap likely{.length = length};
  double expected_contacts = expected_correct;
  for (int i = 0; i < length; ++i) {
    for (int j = i + min_separation; j < length; ++j) {
      if (is_candidate.data()[i * length + j] != 0) continue;
      const Contact pair{i, j, pair_confidence(probabilities, {i, j})};
      expected_contacts += pair.score;
      if (is_accepted(pair)) likely.contacts.push_back(pair);
    }
  }
  map.expected_recall = expected_contacts > 0 ? expected_correct / expected_contacts : 0;
  map.expected_f1 = 2 * expected_correct / (std::ssize(map.contacts) + expected_contacts);
  map.missed = top_contacts(likely, std::ssize(likely.contacts));
}

void judge(const NamedTensors& outputs, const ScoreOptions& options, MapScore& map) {
  const Tensor& confidence = outputs.at("confidence");
  double expected_correct = 0;
  double accepted = 0;
  for (Contact& pair : map.contacts) {
    pair.score = pair_confidence(confidence, pair);
    expected_correct += pair.score;
    accepted += is_accepted(pair) ? 1 : 0;
  }
  const int64_t pairs = std::ssize(map.contacts);
  map.score = accepted / (options.top ? pairs : confidence.dim(1));
  map.expected_precision = expected_correct / pairs;
  if (outputs.contains("contacts")) estimate_recall(outputs.at("contacts"), expected_correct, map);
}

ScoreResult run(const Engine& engine, Job& job, Tensor precision, std::vector<MapScore> maps,
                const ScoreOptions& options) {
  const int64_t length = precision.dim(1);
  RunSummary summary = job.run(
      precision_inputs(engine.context(), engine.model().network, std::move(precision)), maps.size(),
      [&](size_t k) {
        return NamedTensors{{"candidate", candidate_input(maps[k].contacts, length)}};
      },
      [&](size_t k, const NamedTensors& outputs) { judge(outputs, options, maps[k]); });
  return {std::move(summary), std::move(maps)};
}

}  // namespace

Scorer::Scorer(const ContextOptions& options) : Scorer(shipped_model(ModelKind::rrqnet), options) {}

Scorer::Scorer(const Model& model, const ContextOptions& options)
    : engine_(std::make_shared<Engine>(model, ModelKind::rrqnet, options)) {}

ScoreResult Scorer::score(const Alignment& alignment, std::span<const ContactMap> maps,
                          const ScoreOptions& options) const {
  AlignmentFeatures features(context(), alignment);
  std::vector<MapScore> candidates = candidates_of(maps, query_of(alignment), options);
  Job job(*engine_, alignment.length(),
          peak_bytes(Feature::precision, alignment, context().device()));
  job.set_evidence(alignment.depth(), features.neff());
  return run(*engine_, job, features.precision(), std::move(candidates), options);
}

ScoreResult Scorer::score(Tensor precision, std::span<const ContactMap> maps,
                          const ScoreOptions& options) const {
  const int64_t length = precision.shape().size() == 4 ? precision.dim(1) : 0;
  if (precision.shape() != Shape{1, length, length, precision_channels}) {
    throw InputError("a precision matrix must be [1, L, L, 441], not " +
                     to_string(precision.shape()));
  }
  if (!all_finite(precision)) {
    throw InputError("the precision matrix holds a value that is not finite");
  }
  std::vector<MapScore> candidates = candidates_of(maps, Query::of_length(length), options);
  Job job(*engine_, length, 0, context().device() == Device::cpu ? precision.bytes() : 0);
  return run(*engine_, job, std::move(precision), std::move(candidates), options);
}

ScoreResult Scorer::score(const std::filesystem::path& msa,
                          const std::vector<std::filesystem::path>& maps,
                          const ScoreOptions& options) const {
  const Target target = read_target({msa, maps}, {}, context().observer());
  return score(target.alignment, target.maps, options);
}

Tensor Scorer::read_precision(const std::filesystem::path& path) const {
  const Shape shape = read_npy_shape(path);
  const int64_t length = shape.size() == 3 ? shape[1] : 0;
  if (shape != Shape{precision_channels, length, length} || length < 1 || length > max_length) {
    throw InputError(path.string(),
                     fmt::format("a precision matrix is 441 x L x L, with L up to {}, not {}",
                                 max_length, to_string(shape)));
  }
  engine_->require_room(length, 0);
  const Tensor channels = read_npy(path);
  if (!all_finite(channels)) throw InputError(path.string(), "it holds a value that is not finite");
  return precision_from_file_layout(context(), channels);
}

const Context& Scorer::context() const {
  return engine_->context();
}

std::string Scorer::fingerprint() const {
  return engine_->fingerprint();
}

}  // namespace contactnet
