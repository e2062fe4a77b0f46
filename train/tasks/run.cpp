#include <contactnet/train/tasks/run.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <contactnet/models/inputs/inputs.hpp>
#include <contactnet/train/data/cached_features.hpp>

namespace contactnet {
namespace {

constexpr int64_t very_many = 1'000'000'000;

bool same_layer(const Node& a, const Node& b) {
  return a.layer && b.layer ? a.layer->settings() == b.layer->settings() : a.layer == b.layer;
}

void read_map_settings(Config& config, RunSettings& settings) {
  MapShares& shares = settings.maps;
  float total = 0;
  for (const auto& [name, share] : {std::pair{"plmdca", &shares.plmdca},
                                    {"couplings", &shares.couplings},
                                    {"given", &shares.given},
                                    {"refined", &shares.refined},
                                    {"informed", &shares.informed},
                                    {"simulated", &shares.simulated},
                                    {"decoy", &shares.decoy},
                                    {"structure", &shares.structure}}) {
    config.read(fmt::format("maps.{}", name), *share, 0, 100);
    total += *share;
  }
  if (total == 0) config.refuse("maps", "must give some kind of map a share above 0");
  config.read("maps.refiners", settings.refiners);
  if (settings.extended) {
    if (!settings.refiners.empty())
      config.refuse("maps.refiners",
                    "is not for the extended design, whose starting model makes maps");
    return;
  }
  if (shares.informed > 0 && settings.refiners.empty())
    config.refuse("maps.informed", "needs a model in maps.refiners");
  if (shares.structure > 0) config.refuse("maps.structure", "needs model.design to be extended");
}

void read_extended_settings(Config& config, RunSettings& settings) {
  LanguageSettings& language = settings.language;
  config.read("language.model", language.model);
  config.read("language.alignment_share", language.alignment_share, 0, 1);
  config.read("language.sequence_share", language.sequence_share, 0, 1);
  config.read("language.longest", language.longest, 1, max_length);
  config.read("language.longer_share", language.longer_share, 0, 1);
  SamplingSettings& sampling = settings.sampling;
  config.read("training.joined", sampling.joined, 0, 1);
  config.read("data.weights.alignment", sampling.alignment_weight, 0.001F, 1000);
  config.read("data.weights.bare", sampling.bare_weight, 0.001F, 1000);
  config.read("data.weights.rare", sampling.rare_weight, 0.001F, 1000);
  config.read("data.weights.long", sampling.long_weight, 0.001F, 1000);
}

/// The choice rests on the chain alone, so that runs which share a cache make the same one.
void choose_language_chains(std::vector<Chain>& chains, const LanguageSettings& language) {
  for (Chain& chain : chains) {
    const float share = chain.has_alignment() ? language.alignment_share : language.sequence_share;
    const bool is_rare =
        chain.has_alignment() || chain.native.chains.count() > 1 || !chain.maps.empty();
    Random random{std::stoll(chain.fingerprint.substr(0, 8), nullptr, 16)};
    chain.with_language =
        language.model != "none" && share > 0 &&
        (chain.length <= language.longest || is_rare || random.chance(language.longer_share));
  }
}

}  // namespace

void read_training_settings(Config& config, const std::string& prefix, TrainingSettings& training,
                            SamplingSettings& sampling) {
  config.read(prefix + "training.epochs", training.epochs, 1, 1'000'000);
  config.read(prefix + "training.steps", sampling.steps, 0, very_many);
  config.read(prefix + "training.batch", sampling.batch, 1, 4096);
  config.read(prefix + "training.crop", sampling.crop, 8, max_length);
  config.read(prefix + "training.balanced", sampling.balanced);
  config.read(prefix + "training.varied", sampling.varied);
  config.read(prefix + "training.average_steps", training.average_steps, 1, very_many);
  config.read(prefix + "training.mixed_precision", training.mixed_precision);

  OptimiserSettings& optimiser = training.optimiser;
  config.choose(
      prefix + "optimiser.name", optimiser.kind,
      {{"adam", OptimiserKind::adam}, {"sgd", OptimiserKind::sgd}, {"muon", OptimiserKind::muon}});
  config.read(prefix + "optimiser.learning_rate", optimiser.learning_rate, 0, 1e30F);
  config.read(prefix + "optimiser.momentum", optimiser.momentum, 0, 0.999F);
  config.read(prefix + "optimiser.weight_decay", optimiser.weight_decay, 0, 10);
  config.read(prefix + "optimiser.clip", optimiser.clip, 0, 1e6F);
  config.read(prefix + "optimiser.warmup_steps", training.warmup_steps, 0, very_many);
  config.read(prefix + "optimiser.decay_share", training.decay_share, 0, 1);
}

void read_kernel(Config& config, const std::string& prefix, int& kernel,
                 std::vector<int>& dilations) {
  config.read(prefix + "kernel", kernel, 1, 31);
  if (kernel % 2 == 0) config.refuse(prefix + "kernel", "must be odd");
  config.read(prefix + "dilations", dilations, 1, 64);
}

RunSettings read_run_settings(Config& config, RunSettings defaults) {
  RunSettings settings = std::move(defaults);
  config.read("data.train", settings.train);
  config.read("data.valid", settings.valid);
  config.read("output", settings.output);
  settings.cache = settings.output / "cache";
  config.read("data.cache", settings.cache);
  config.read("data.thinned_share", settings.thinned_share, 0, 1);
  config.read("data.thinned_rows", settings.thinned_rows, 1, 100'000);
  settings.training.starts_trained = !settings.start.name.empty();
  if (settings.extended) read_extended_settings(config, settings);
  config.read("seed", settings.training.seed, 0, very_many);
  read_training_settings(config, "", settings.training, settings.sampling);
  read_map_settings(config, settings);
  config.finish({"data.train", "data.valid", "output"});
  return settings;
}

Graph Run::with_starting_weights(Graph graph, std::string_view name) const {
  if (!start_) return graph;
  const Graph& earlier = start_->graph(name);
  for (const Node& node : earlier.nodes()) {
    const auto same = std::ranges::find(graph.nodes(), node.name, &Node::name);
    if (same == graph.nodes().end() || !same_layer(*same, node)) {
      throw InputError(
          settings_.start.name.string(),
          fmt::format("the config's model keys do not describe its layer '{}'", node.name));
    }
    graph.set_weights(static_cast<NodeId>(same - graph.nodes().begin()), node.weights);
  }
  return graph;
}

Run::Run(const Context& context, ProcessGroup& group, RunSettings settings, SettingValues identity,
         RunStart start)
    : context_(context), settings_(std::move(settings)), identity_(std::move(identity)) {
  if (settings_.sampling.batch % group.rank().count != 0) {
    throw InputError(fmt::format("training.batch is {}, which {} processes cannot share evenly",
                                 settings_.sampling.batch, group.rank().count));
  }
  if (group.rank().index == 0) lock_.emplace(settings_.output, start);
  group.wait();
  train_ = load_chains(settings_.train, context.observer());
  choose_language_chains(train_, settings_.language);
  add_thinned_copies(train_, settings_.thinned_share, settings_.thinned_rows,
                     settings_.training.seed);
  valid_ = load_chains(settings_.valid, context.observer());
  choose_language_chains(valid_, settings_.language);
  start_ = settings_.start.load();
  maps_.emplace(cache_.emplace(settings_.cache), settings_.maps, settings_.refiners);

  identity_["data.train"] = "chains " + fingerprint_of(train_);
  identity_["data.valid"] = "chains " + fingerprint_of(valid_);
  for (const CachedFeature& feature : maps_->refinements())
    identity_["maps.refiners"] += feature.name + " ";
  identity_.emplace("maps.refiners", "none");
  // A finished run may be resumed with more epochs.
  identity_.erase("training.epochs");
}

void Run::prepare(const std::vector<CachedFeature>& features) const {
  for (const CachedFeature& feature : features) {
    cache_->fill(context_, valid_, feature);
    cache_->fill(context_, train_, feature);
  }
}

void Run::prepare(const Graph& graph) const {
  for (const FeatureSet set : features_read_by(graph)) {
    if (set != FeatureSet::language) prepare({cached(set)});
  }
}

}  // namespace contactnet
