#include <contactnet/models/inference/engines.hpp>

#include <set>

#include <contactnet/data/features/core_seconds.hpp>
#include <contactnet/models/inputs/inputs.hpp>

namespace contactnet {
namespace {

double network_seconds(const Graph& graph, int64_t length) {
  constexpr double products_a_second = 1e11;
  double products = 0;
  for (const Node& node : graph.nodes()) {
    const int64_t pixels = element_count(node.type.shape(length)) / node.type.channels;
    for (const WeightSpec& spec : node.specs) {
      products += static_cast<double>(pixels) * static_cast<double>(element_count(spec.shape));
    }
  }
  return products / products_a_second;
}

Feature costliest_in(FeatureSet set) {
  switch (set) {
    case FeatureSet::statistics:
      return Feature::plmdca;
    case FeatureSet::mean_field:
      return Feature::mfdca;
    case FeatureSet::precision:
      return Feature::precision;
    case FeatureSet::covariation:
      return Feature::covariation;
    default:
      return Feature::weights;
  }
}

}  // namespace

void Engines::run(double core_seconds, const std::function<void(const Engine&)>& job) const {
  choice_.run(core_seconds, [&](const Context& context) {
    if (&context == &choice_.home()) return job(home_);
    std::call_once(gpu_started_, [&] { on_gpu_.emplace(model(), context); });
    job(*on_gpu_);
  });
}

double Engines::core_seconds(const std::vector<Stage>& stages, int64_t length, size_t cases) const {
  double seconds = 0;
  for (const Stage& stage : stages) {
    seconds += network_seconds(model().graph(stage.graph), length) *
               static_cast<double>(&stage == &stages.back() ? cases : 1);
  }
  return seconds;
}

double Engines::core_seconds(const std::vector<Stage>& stages, const Evidence& evidence,
                             size_t cases) const {
  const Alignment& alignment = evidence.alignment();
  double seconds = core_seconds(stages, alignment.length(), cases);
  if (!evidence.language_model().empty()) seconds += language_core_seconds(alignment.length());
  std::set<FeatureSet> sets;
  for (const Stage& stage : stages) sets.merge(features_read_by(model().graph(stage.graph)));
  for (const FeatureSet set : sets)
    seconds += contactnet::core_seconds(costliest_in(set), alignment);
  return seconds;
}

}  // namespace contactnet
