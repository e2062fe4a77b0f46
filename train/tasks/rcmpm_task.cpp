#include <cmath>
#include <map>
#include <utility>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/statistics.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/cached_inputs.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/tasks/property_task.hpp>
#include <contactnet/train/train_models.hpp>

namespace contactnet {
namespace {

/// Cross-entropy over pairs of separation 6 or more, for each residue.
double map_loss(const ContactMap& map, const NativeContacts& native) {
  double loss = 0;
  for (const Contact& pair : map.contacts) {
    const PairLabel label = native.label(pair.i, pair.j);
    if (label != PairLabel::unknown && pair.j - pair.i >= min_separation)
      loss += surprise(pair.score, label == PairLabel::contact);
  }
  return loss / static_cast<double>(map.length);
}

class RcmpmTask final : public ChainTask {
 public:
  RcmpmTask(const Context& context, const Run& run, const RcmpmSettings& model, Graph properties)
      : ChainTask(run, run.settings().sampling,
                  with_starting_weights(build_rcmpm(model), run.settings())),
        has_distances_(model.distance_head),
        property_network_(std::move(properties)) {
    for (const std::vector<Chain>* chains : {&run.train(), &run.valid()}) {
      for (const Chain& chain : *chains) {
        properties_[&chain] = cached_properties(context, run.cache(), chain, property_network_);
      }
    }
  }

  /// The loss is from the alignment alone. `given_gain` is over the manifest's maps.
  Metrics validate(const Context& context, const Graph& graph) const override {
    const Plan plan(context, graph, {"contacts"});
    std::vector<double> losses, top_fifth, top_all, gains;
    for (const Chain& chain : run().valid()) {
      const Plan::Shared shared = plan.share(whole_precision(chain));
      const auto refine = [&](const ContactMap& rough) {
        const Tensor contacts = plan.run(inputs_for(chain, rough), shared).at("contacts");
        return map_from_matrix(contacts.reshaped({chain.length, chain.length}));
      };
      const auto precision = [&](const ContactMap& map, int64_t divisor) {
        const Accuracy accuracy = judge_top(map, chain.native, chain.length / divisor, long_range);
        return accuracy.pairs == 0 ? 0 : accuracy.precision();
      };
      const ContactMap refined = refine(cached_plmdca_map(run().cache(), chain));
      losses.push_back(map_loss(refined, chain.native));
      top_fifth.push_back(precision(refined, 5));
      top_all.push_back(precision(refined, 1));
      if (!chain.maps.empty())
        gains.push_back(precision(refine(chain.maps.back()), 1) - precision(chain.maps.back(), 1));
    }
    return {{"loss", mean(losses)},
            {"long_l5", mean(top_fifth)},
            {"long_l", mean(top_all)},
            {"given_gain", gains.empty() ? 0 : mean(gains)}};
  }

  void save(const Graph& graph, const Metrics& metrics) const override {
    save_as({.kind = ModelKind::rcmpm, .network = graph, .properties = property_network_}, metrics);
  }

 private:
  NamedTensors inputs_for(const Chain& chain, const ContactMap& rough) const {
    return cached_rcmpm_inputs(run().cache(), chain, properties_.at(&chain), rough);
  }

  Batch example(const Chain& chain, Random& random) const override {
    ContactMap rough = run().maps().make(chain, run().train(), random);
    if (random.chance(0.15F)) {
      const float lists = std::exp(random.uniform(-1, 1.4F));
      rough.contacts = top_contacts(rough, std::lround(lists * static_cast<float>(chain.length)));
    }
    const Tensor classes = Tensor::zeros({1, chain.length, chain.length, 2});
    for (size_t pair = 0; pair < chain.native.labels.size(); ++pair) {
      classes.data()[2 * pair + (chain.native.labels[pair] == PairLabel::contact ? 1 : 0)] = 1;
    }
    // Each pair appears on both sides of the diagonal.
    Batch result{inputs_for(chain, rough),
                 {{"logits", Loss::cross_entropy, classes, labelled_pairs(chain.native, 1, 0.5F)}}};
    if (has_distances_)
      result.objectives.push_back(distance_objective(chain.native, distance_weight));
    return result;
  }

  static constexpr float distance_weight = 0.25F;

  bool has_distances_;
  Graph property_network_;
  std::map<const Chain*, Properties> properties_;
};

void read_stack(Config& config, const std::string& prefix, StackSettings& stack) {
  config.read(prefix + "blocks", stack.blocks, 0, 1000);
  config.read(prefix + "width", stack.width, 1, 1024);
  read_kernel(config, prefix, stack.kernel, stack.dilations);
  config.choose(
      prefix + "norm", stack.norm,
      {{"batch", NormScope::batch}, {"instance", NormScope::instance}, {"none", std::nullopt}});
}

RcmpmSettings read_model(Config& config) {
  RcmpmSettings model;
  config.choose("model.sequence_features", model.sequence_features,
                {{"all", SequenceFeatures::all},
                 {"pssm", SequenceFeatures::pssm},
                 {"pssm_and_structure", SequenceFeatures::pssm_and_structure}});
  config.read("model.gcn_layers", model.gcn_layers, 0, 16);
  read_stack(config, "model.sequence.", model.sequence);
  read_stack(config, "model.pairs.", model.pairs);
  config.read("model.pairs.triangle_every", model.pairs.triangle_every, 0, 1000);
  config.read("model.precision", model.precision);
  config.read("model.distance_head", model.distance_head);
  return model;
}

struct PropertySettings {
  StackSettings model = {
      .blocks = 4, .width = 48, .kernel = 5, .dilations = {1, 2}, .norm = std::nullopt};
  TrainingSettings training = {
      .epochs = 8,
      .optimiser = {.kind = OptimiserKind::muon, .learning_rate = 4e-3F, .weight_decay = 0.5F},
      .warmup_steps = 30,
      .decay_share = 0.7F,
      .average_steps = 100};
  SamplingSettings sampling = {.batch = 8, .crop = 300};
};

}  // namespace

std::filesystem::path train_rcmpm(const Context& context, Config config, RunStart start,
                                  ProcessGroup& group) {
  const RcmpmSettings model = read_model(config);
  PropertySettings properties;
  read_stack(config, "properties.model.", properties.model);
  read_training_settings(config, "properties.", properties.training, properties.sampling);
  const RunSettings settings = read_run_settings(
      config,
      {.training = {.optimiser = {.kind = OptimiserKind::sgd, .learning_rate = 0.01F, .clip = 5}},
       .maps = {.plmdca = 0.4F,
                .couplings = 0.2F,
                .given = 0.05F,
                .refined = 0.2F,
                .simulated = 0.13F,
                .decoy = 0.02F}});
  properties.training.seed = settings.training.seed;
  properties.sampling.batch +=
      (group.rank().count - properties.sampling.batch % group.rank().count) % group.rank().count;

  const Run run(context, group, settings, config.values(), start);
  const PropertyTask property_task(run, properties.sampling, properties.model);
  run.prepare({cached_profile()});
  context.observer().note("training the property network");
  Graph property_network = train(context, property_task, properties.training,
                                 settings.output / properties_folder, run.identity(), group);

  if (model.precision) run.prepare({cached_precision()});
  run.prepare(run.maps().features());
  context.observer().note("training RCMPM");
  train(context, RcmpmTask(context, run, model, std::move(property_network)), settings.training,
        settings.output, run.identity(), group);
  return settings.output / model_file;
}

}  // namespace contactnet
