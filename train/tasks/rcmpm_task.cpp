#include <cmath>
#include <utility>

#include <contactnet/data/statistics.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/tasks/chain_task.hpp>
#include <contactnet/train/tasks/tasks.hpp>

namespace contactnet {
namespace {

class RcmpmTask final : public ChainTask {
 public:
  RcmpmTask(const Run& run, const RcmpmSettings& model, Graph properties)
      : ChainTask(run, run.settings().sampling, run.with_starting_weights(build_rcmpm(model))),
        properties_(std::move(properties)) {
    run.prepare(graph());
    run.prepare(run.maps().features());
  }

  /// The loss is from the alignment alone. `given_gain` is over the manifest's maps.
  Metrics validate(const Context& context, const Graph& graph) const override {
    const Plan plan(context, graph, {"contacts"});
    std::vector<double> losses, top_fifth, top_all, gains;
    for (const Chain& chain : run().valid()) {
      CachedFeatures source(run().cache(), chain);
      const QueryView view{.source = source,
                           .profiles = complete_profiles(host(), properties_, source)};
      const Plan::Shared shared = plan.share(query_inputs(graph, view));
      const auto refine = [&](const ContactMap& rough) {
        return map_of_output(plan.run(map_inputs(graph, {rough}), shared).at("contacts"),
                             chain.native);
      };
      const ContactMap refined = refine(default_rough_map(graph, view, source.chains()));
      losses.push_back(map_loss(refined, chain.native));
      top_fifth.push_back(long_range_precision(refined, chain.native, 5));
      top_all.push_back(long_range_precision(refined, chain.native));
      if (chain.maps.empty()) continue;
      gains.push_back(long_range_precision(refine(chain.maps.back()), chain.native) -
                      long_range_precision(chain.maps.back(), chain.native));
    }
    return {{"loss", mean(losses)},
            {"long_l5", mean(top_fifth)},
            {"long_l", mean(top_all)},
            {"given_gain", gains.empty() ? 0 : mean(gains)}};
  }

  void save(const Graph& graph, const Metrics& metrics) const override {
    save_as({ModelKind::rcmpm, graph, {{property_part, properties_}}}, metrics);
  }

 private:
  Batch example(const Crop& crop, Random& random) const override {
    const Chain& chain = run().train()[crop.chain];
    ContactMap rough = run().maps().make(chain, run().train(), random);
    if (random.chance(0.15F)) {
      const float lists = std::exp(random.uniform(-1, 1.4F));
      rough.contacts = top_contacts(rough, std::lround(lists * static_cast<float>(chain.length)));
    }
    Batch whole{map_inputs(graph(), {rough}), {contact_objective(chain.native)}};
    if (graph().outputs().contains("distance_logits"))
      whole.objectives.push_back(distance_objective(chain.native, distance_weight));
    CachedFeatures source(run().cache(), chain);
    return cropped(std::move(whole),
                   {source, crop.residues, complete_profiles(host(), properties_, source)});
  }

  static constexpr float distance_weight = 0.25F;

  Graph properties_;
};

}  // namespace

std::unique_ptr<Task> make_rcmpm_task(const Run& run, const RcmpmSettings& model,
                                      Graph properties) {
  return std::make_unique<RcmpmTask>(run, model, std::move(properties));
}

}  // namespace contactnet
