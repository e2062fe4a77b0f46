#include <contactnet/models/inference/scorer.hpp>

#include <fmt/format.h>

#include <utility>

#include <contactnet/data/npy.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/models/inference/engines.hpp>
#include <contactnet/models/inference/job.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/models/inference/verdict.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>

namespace contactnet {
namespace {

std::vector<Stage> stages_of(const Model& model) {
  if (!model.network.outputs().contains("contacts"))
    return stages_up_to(model, {main_graph, {"confidence"}});
  return stages_up_to(model, {main_graph, {"confidence", "contacts"}});
}

std::vector<Candidates> checked_candidates(std::span<const ContactMap> maps, const Query& query,
                                           const PairSelection& selection) {
  if (maps.empty()) throw InputError("there is no map to score");
  if (selection.top && selection.top->of(query.length) < 1)
    throw InputError("at least one pair must be taken");
  std::vector<Candidates> all;
  for (const ContactMap& map : maps) {
    check_map(map, query);
    all.push_back(candidates_of(map, selection));
    if (all.back().count == 0) {
      throw InputError(fmt::format("map {} of {} has no pair that is {} or more residues apart{}",
                                   all.size(), maps.size(),
                                   selection.separation.value_or(min_separation),
                                   selection.region ? " in " + selection.region->text() : ""));
    }
  }
  return all;
}

void warn_of_shifts(std::span<const ContactMap> maps, const std::vector<Candidates>& candidates,
                    const Prior& prior, const Observer& observer) {
  for (size_t k = 0; k < maps.size(); ++k) {
    const int shift = maps[k].residues.empty() ? likely_shift(candidates[k], prior) : 0;
    if (shift == 0) continue;
    observer.warn(fmt::format(
        "map {} of {} fits the evidence far better one position {}; if it counts from {}, pass "
        "--first-number {}",
        k + 1, maps.size(), shift > 0 ? "on" : "back", 1 - shift, 1 - shift));
  }
}

void warn_of_rivals(const ScoreResult& result, const Observer& observer) {
  const std::vector<size_t> order = ranking(result);
  const auto rival = std::ranges::find_if(order, [&](size_t k) {
    return contradict_each_other(result.maps[order[0]], result.maps[k]);
  });
  if (rival == order.end()) return;
  observer.warn(fmt::format(
      "the maps ranked 1 and {} share too few pairs for both to be as good as estimated, so the "
      "ranking is unsure",
      rival - order.begin() + 1));
}

ScoreResult run(Job& job, std::span<const ContactMap> maps,
                const std::vector<Candidates>& candidates, const PairSelection& selection) {
  const Engine& engine = job.engine();
  const Model& model = engine.model();
  const QueryView view = job.view();
  if (view.prior != nullptr)
    warn_of_shifts(maps, candidates, *view.prior, engine.context().observer());
  NamedTensors shared = query_inputs(model.network, view);
  job.begin_networks();
  ScoreResult result{.maps = std::vector<MapScore>(maps.size()),
                     .secondary_structure = view.profiles.secondary_structure};
  engine.run(
      stages_of(model).back(), std::move(shared), maps.size(),
      [&](size_t k) { return map_inputs(model.network, {maps[k], &candidates[k], view.prior}); },
      [&](size_t k, const NamedTensors& outputs) {
        for (const auto& [name, output] : outputs)
          require_shape(output, {1, maps[k].length, maps[k].length, 1});
        result.maps[k] = score_map(maps[k], candidates[k], selection, outputs);
      });
  warn_of_rivals(result, engine.context().observer());
  result.run = job.finish();
  return result;
}

void require_precision_suffices(const Model& model) {
  if (!model.network.has_input("prior")) return;
  throw InputError(
      "these weights read the alignment itself, not its precision matrix: pass --msa in place of "
      "--precision, or with --model a Keras folder or the rrqnet.h5 of contactnet 0.2.0");
}

}  // namespace

Scorer::Scorer(const ContextOptions& options) : Scorer(shipped_model(ModelKind::rrqnet), options) {}

Scorer::Scorer(const Model& model, const ContextOptions& options)
    : engines_(std::make_shared<Engines>(require_kind(model, ModelKind::rrqnet), options)) {}

ScoreResult Scorer::score(Evidence& evidence, std::span<const ContactMap> maps,
                          const PairSelection& selection) const {
  const Query query = query_of(evidence.alignment());
  const std::vector<Candidates> candidates = checked_candidates(maps, query, selection);
  const std::vector<Stage> stages = stages_of(engines_->model());
  ScoreResult result;
  engines_->run(engines_->core_seconds(stages, evidence, maps.size()), [&](const Engine& engine) {
    Job job(engine, stages, evidence);
    result = run(job, maps, candidates, selection);
  });
  result.query = query;
  return result;
}

ScoreResult Scorer::score(const Alignment& alignment, std::span<const ContactMap> maps,
                          const PairSelection& selection) const {
  Evidence evidence(alignment);
  return score(evidence, maps, selection);
}

ScoreResult Scorer::score(const Target& target, const PairSelection& selection) const {
  Evidence evidence(target.alignment, target.language_model);
  return score(evidence, target.maps, selection);
}

ScoreResult Scorer::score(const std::filesystem::path& msa,
                          const std::vector<std::filesystem::path>& maps,
                          const PairSelection& selection) const {
  return score(read_target({msa, maps}, {}, context().observer()), selection);
}

ScoreResult Scorer::score(Tensor precision, std::span<const ContactMap> maps,
                          const PairSelection& selection) const {
  require_precision_suffices(engines_->model());
  const int64_t length = precision.shape().size() == 4 ? precision.dim(1) : 0;
  if (precision.shape() != Shape{1, length, length, precision_channels}) {
    throw InputError("a precision matrix must be [1, L, L, 441], not " +
                     to_string(precision.shape()));
  }
  if (!all_finite(precision)) {
    throw InputError("the precision matrix holds a value that is not finite");
  }
  const std::vector<Candidates> candidates =
      checked_candidates(maps, Query::of_length(length), selection);
  const std::vector<Stage> stages = stages_of(engines_->model());
  ScoreResult result;
  engines_->run(engines_->core_seconds(stages, length, maps.size()), [&](const Engine& engine) {
    // The last device to be tried may free it early.
    Job job(engine, stages, &engine == &engines_->home() ? std::move(precision) : precision);
    result = run(job, maps, candidates, selection);
  });
  result.query = query_of(maps[0]);
  return result;
}

Tensor Scorer::read_precision(const std::filesystem::path& path) const {
  require_precision_suffices(engines_->model());
  const Tensor channels = read_npy(path, [&](const Shape& shape) {
    const int64_t length = shape.size() == 3 ? shape[1] : 0;
    if (shape != Shape{precision_channels, length, length} || length < 1 || length > max_length) {
      throw InputError(path.string(),
                       fmt::format("a precision matrix is 441 x L x L, with L up to {}, not {}",
                                   max_length, to_string(shape)));
    }
    require_room(engines_->home(), stages_of(engines_->model()), length,
                 2 * element_count(shape) * size_of(DType::float32));
  });
  if (!all_finite(channels)) throw InputError(path.string(), "it holds a value that is not finite");
  return precision_from_file_layout(context(), channels);
}

const Context& Scorer::context() const {
  return engines_->home().context();
}

std::string Scorer::fingerprint() const {
  return fingerprint_of(engines_->model());
}

}  // namespace contactnet
