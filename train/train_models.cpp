#include <contactnet/train/train_models.hpp>

#include <utility>

#include <contactnet/train/tasks/property_task.hpp>
#include <contactnet/train/tasks/tasks.hpp>

namespace contactnet {
namespace {

constexpr MapShares rrqnet_maps{.plmdca = 0.08F,
                                .couplings = 0.27F,
                                .given = 0.07F,
                                .refined = 0.33F,
                                .simulated = 0.19F,
                                .decoy = 0.06F};
constexpr MapShares rcmpm_maps{.plmdca = 0.4F,
                               .couplings = 0.2F,
                               .given = 0.05F,
                               .refined = 0.2F,
                               .simulated = 0.13F,
                               .decoy = 0.02F};

void read_stack(Config& config, const std::string& prefix, StackSettings& stack) {
  config.read(prefix + "blocks", stack.blocks, 0, 1000);
  config.read(prefix + "width", stack.width, 1, 1024);
  read_kernel(config, prefix, stack.kernel, stack.dilations);
  config.choose(
      prefix + "norm", stack.norm,
      {{"batch", NormScope::batch}, {"instance", NormScope::instance}, {"none", std::nullopt}});
}

RcmpmSettings read_rcmpm(Config& config, bool extended) {
  RcmpmSettings model;
  config.choose("model.sequence_features", model.sequence_features,
                {{"all", SequenceFeatures::all},
                 {"pssm", SequenceFeatures::pssm},
                 {"pssm_and_structure", SequenceFeatures::pssm_and_structure}});
  config.read("model.gcn_layers", model.gcn_layers, 0, 16);
  read_stack(config, "model.sequence.", model.sequence);
  read_stack(config, "model.pairs.", model.pairs);
  config.read("model.pairs.triangle_every", model.pairs.triangle_every, 0, 1000);
  if (extended) {
    config.read("model.pairs.summary_every", model.pairs.summary_every, 0, 1000);
    return model;
  }
  config.read("model.precision", model.precision);
  config.read("model.distance_head", model.distance_head);
  return model;
}

RrqnetSettings read_rrqnet(Config& config) {
  RrqnetSettings model;
  config.choose("model.design", model.design,
                {{"paper", RrqnetDesign::paper},
                 {"compact", RrqnetDesign::compact},
                 {"shallow", RrqnetDesign::shallow},
                 {"extended", RrqnetDesign::extended}});
  config.read("model.width", model.width, 1, 1024);
  if (model.design != RrqnetDesign::extended)
    config.read("model.evolutionary_blocks", model.evolutionary_blocks, 0, 1000);
  config.read("model.reconciliation_blocks", model.reconciliation_blocks, 0, 1000);
  config.read("model.triangle_every", model.triangle_every, 0, 1000);
  if (model.design == RrqnetDesign::extended) {
    config.read("model.summary_every", model.summary_every, 0, 1000);
  } else if (model.triangle_every > 0 && model.design != RrqnetDesign::compact) {
    config.refuse("model.triangle_every", "needs model.design to be compact or extended");
  }
  read_kernel(config, "model.", model.kernel, model.dilations);
  return model;
}

StartingModel read_evolutionary(Config& config) {
  StartingModel predictor{.kind = ModelKind::rcmpm,
                          .is_shipped = config.is("model.evolutionary", "shipped")};
  config.read("model.evolutionary", predictor.name);
  return predictor;
}

}  // namespace

std::filesystem::path train_rrqnet(const Context& context, Config config, RunStart start,
                                   ProcessGroup& group) {
  const StartingModel first = read_starting_model(config, ModelKind::rrqnet);
  const RrqnetSettings model = read_rrqnet(config);
  const bool extended = model.design == RrqnetDesign::extended;
  const StartingModel predictor = extended ? read_evolutionary(config) : StartingModel();
  if (extended && predictor.name.empty() && first.name.empty())
    config.refuse("model.evolutionary", "is missing: name an extended RCMPM, or `shipped`");
  CandidateSettings candidates;
  config.read("maps.per_chain", candidates.per_chain, 1, 64);
  config.read("maps.wrong_weight", candidates.wrong_weight, 0.01F, 100);
  if (extended) {
    config.read("data.shuffled_share", candidates.shuffled, 0, 1);
    config.read("maps.mistaken", candidates.mistaken, 0, 1);
  }
  const RunSettings settings =
      read_run_settings(config, {.start = first, .maps = rrqnet_maps, .extended = extended});

  const Run run(context, group, settings, config.values(), start);
  const std::unique_ptr<Task> task =
      extended ? make_extended_rrqnet_task(context, run, model, candidates, predictor.load())
               : make_rrqnet_task(run, model, candidates);
  train(context, *task, settings.training, settings.output, run.identity(), group);
  return settings.output / model_file;
}

std::filesystem::path train_rcmpm(const Context& context, Config config, RunStart start,
                                  ProcessGroup& group) {
  const StartingModel first = read_starting_model(config, ModelKind::rcmpm);
  bool extended = false;
  config.choose("model.design", extended, {{"paper", false}, {"extended", true}});
  const RcmpmSettings model = read_rcmpm(config, extended);
  const StartingModel first_pass = extended ? read_evolutionary(config) : StartingModel();
  PropertySettings properties;
  read_stack(config, "properties.model.", properties.model);
  read_training_settings(config, "properties.", properties.training, properties.sampling);
  const RunSettings settings = read_run_settings(
      config,
      {.start = first,
       .training = {.optimiser = {.kind = OptimiserKind::sgd, .learning_rate = 0.01F, .clip = 5}},
       .maps = rcmpm_maps,
       .extended = extended});

  const Run run(context, group, settings, config.values(), start);
  const auto train_properties = [&] {
    return train_property_network(context, run, properties, group);
  };
  const std::unique_ptr<Task> task =
      extended ? make_extended_rcmpm_task(context, run, model, train_properties, first_pass.load())
               : make_rcmpm_task(run, model, train_properties());
  context.observer().note("training RCMPM");
  train(context, *task, settings.training, settings.output, run.identity(), group);
  return settings.output / model_file;
}

}  // namespace contactnet
