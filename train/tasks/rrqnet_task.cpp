#include <algorithm>
#include <cmath>

#include <contactnet/data/statistics.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/inference/scorer.hpp>
#include <contactnet/models/networks/rrqnet.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/tasks/chain_task.hpp>
#include <contactnet/train/train_models.hpp>

namespace contactnet {
namespace {

struct CandidateSettings {
  int per_chain = 2;
  /// Of a candidate pair that is no contact, against 1 for one that is.
  float wrong_weight = 1;
};

/// One map's estimate beside the truth, over its labelled pairs.
struct Verdict {
  double loss = 0;
  double score = 0;
  double precision = 0;
};

Verdict judge(const std::vector<Contact>& pairs, const Tensor& confidence,
              const NativeContacts& native) {
  Verdict sums;
  double count = 0;
  for (const Contact& pair : pairs) {
    const PairLabel label = native.label(pair.i, pair.j);
    if (label == PairLabel::unknown) continue;
    const float value = pair_confidence(confidence, pair);
    sums.loss += surprise(value, label == PairLabel::contact);
    sums.score += is_accepted({.score = value}) ? 1 : 0;
    sums.precision += label == PairLabel::contact ? 1 : 0;
    ++count;
  }
  count = std::max(count, 1.0);
  return {sums.loss / count, sums.score / count, sums.precision / count};
}

class RrqnetTask final : public ChainTask {
 public:
  RrqnetTask(const Run& run, const RrqnetSettings& model, const CandidateSettings& candidates)
      : ChainTask(run, run.settings().sampling,
                  with_starting_weights(build_rrqnet(model), run.settings())),
        has_heads_(model.design == RrqnetDesign::compact),
        maps_per_chain_(candidates.per_chain),
        wrong_weight_(candidates.wrong_weight) {}

  Metrics validate(const Context& context, const Graph& graph) const override {
    constexpr int made_maps = 4;
    const Plan plan(context, graph, {"confidence"});
    std::vector<double> losses, scores, precisions, errors, by_target;
    for (int64_t index = 0; index < std::ssize(run().valid()); ++index) {
      const Chain& chain = run().valid()[index];
      std::vector<ContactMap> maps = chain.maps;
      Random random{index};
      for (int made = 0; made < made_maps; ++made)
        maps.push_back(run().maps().make(chain, run().valid(), random));

      const Plan::Shared shared = plan.share(whole_precision(chain));
      for (const ContactMap& map : maps) {
        const std::vector<Contact> pairs = top_contacts(map, chain.length);
        const NamedTensors outputs =
            plan.run({{"candidate", candidate_input(pairs, chain.length)}}, shared);
        const Verdict verdict = judge(pairs, outputs.at("confidence"), chain.native);
        losses.push_back(verdict.loss);
        scores.push_back(verdict.score);
        precisions.push_back(verdict.precision);
        errors.push_back(std::abs(verdict.score - verdict.precision));
      }
      const double agreement =
          pearson(std::span(scores).last(maps.size()), std::span(precisions).last(maps.size()));
      if (!std::isnan(agreement)) by_target.push_back(agreement);
    }
    return {{"loss", mean(losses)},
            {"global_r", pearson(scores, precisions)},
            {"target_r", mean(by_target)},
            {"error", mean(errors)}};
  }

  void save(const Graph& graph, const Metrics& metrics) const override {
    save_as({.kind = ModelKind::rrqnet, .network = graph}, metrics);
  }

 private:
  Batch example(const Chain& chain, Random& random) const override {
    const int64_t area = chain.length * chain.length;
    const Shape shape = {maps_per_chain_, chain.length, chain.length, 1};
    const Tensor candidates = Tensor::zeros(shape);
    Objective listed{"logits", Loss::binary_cross_entropy, Tensor::zeros(shape),
                     Tensor::zeros(shape)};
    Objective others{"contact_logits", Loss::binary_cross_entropy, listed.targets,
                     Tensor::zeros(shape)};
    const Tensor truth = contact_targets(chain.native);
    // Each pair appears on both sides of the diagonal.
    const Tensor labelled =
        labelled_pairs(chain.native, min_separation, 0.5F / static_cast<float>(maps_per_chain_));
    for (int64_t map = 0; map < maps_per_chain_; ++map) {
      const Tensor candidate =
          candidate_input(top_contacts(run().maps().make(chain, run().train(), random),
                                       list_size(chain.length, random)),
                          chain.length);
      for (int64_t pair = 0, at = map * area; pair < area; ++pair, ++at) {
        candidates.data()[at] = candidate.data()[pair];
        listed.targets.data()[at] = truth.data()[pair];
        listed.weights.data()[at] = labelled.data()[pair] * candidate.data()[pair] *
                                    (truth.data()[pair] > 0 ? 1 : wrong_weight_);
        others.weights.data()[at] =
            labelled.data()[pair] * (1 - candidate.data()[pair]) * other_pairs_weight;
      }
    }
    Batch result{{{"candidate", candidates}}, {listed}};
    if (has_heads_)
      result.objectives.insert(result.objectives.end(),
                               {others, distance_objective(chain.native, distance_weight)});
    return result;
  }

  /// Mostly L, but users may ask for other list lengths.
  static int64_t list_size(int64_t length, Random& random) {
    const float factor = random.chance(0.15F) ? std::exp(random.uniform(-1.8F, 1.2F)) : 1;
    return std::lround(factor * static_cast<float>(length));
  }

  static constexpr float other_pairs_weight = 0.2F;
  static constexpr float distance_weight = 0.1F;

  bool has_heads_;
  int maps_per_chain_;
  float wrong_weight_;
};

RrqnetSettings read_model(Config& config) {
  RrqnetSettings model;
  config.choose("model.design", model.design,
                {{"paper", RrqnetDesign::paper},
                 {"compact", RrqnetDesign::compact},
                 {"shallow", RrqnetDesign::shallow}});
  config.read("model.width", model.width, 1, 1024);
  config.read("model.evolutionary_blocks", model.evolutionary_blocks, 0, 1000);
  config.read("model.reconciliation_blocks", model.reconciliation_blocks, 0, 1000);
  config.read("model.triangle_every", model.triangle_every, 0, 1000);
  if (model.triangle_every > 0 && model.design != RrqnetDesign::compact)
    config.refuse("model.triangle_every", "needs model.design to be compact");
  read_kernel(config, "model.", model.kernel, model.dilations);
  return model;
}

}  // namespace

std::filesystem::path train_rrqnet(const Context& context, Config config, RunStart start,
                                   ProcessGroup& group) {
  const RrqnetSettings model = read_model(config);
  CandidateSettings candidates;
  config.read("maps.per_chain", candidates.per_chain, 1, 64);
  config.read("maps.wrong_weight", candidates.wrong_weight, 0.01F, 100);
  const RunSettings settings = read_run_settings(config, {.maps = {.plmdca = 0.08F,
                                                                   .couplings = 0.27F,
                                                                   .given = 0.07F,
                                                                   .refined = 0.33F,
                                                                   .simulated = 0.19F,
                                                                   .decoy = 0.06F}});
  const Run run(context, group, settings, config.values(), start);
  run.prepare({cached_precision()});
  run.prepare(run.maps().features());
  train(context, RrqnetTask(run, model, candidates), settings.training, settings.output,
        run.identity(), group);
  return settings.output / model_file;
}

}  // namespace contactnet
