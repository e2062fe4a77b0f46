#include <map>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/cached_inputs.hpp>
#include "tests/studies/figures.hpp"
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

/// Long-range precision of one map.
struct RefinedTarget {
  double neff = 0;
  double rough = 0;
  double refined = 0;
  double gain = 0;
  double refined_fifth = 0;
};

void print_row(const std::string& name, const std::vector<const RefinedTarget*>& targets) {
  if (targets.empty()) return;
  fmt::print("| {} | {} |", name, targets.size());
  for (const auto part : {&RefinedTarget::rough, &RefinedTarget::refined, &RefinedTarget::gain,
                          &RefinedTarget::refined_fifth}) {
    const auto average = [part](const std::vector<const RefinedTarget*>& sample) {
      double sum = 0;
      for (const RefinedTarget* target : sample) sum += target->*part;
      return sum / static_cast<double>(sample.size());
    };
    fmt::print(" {} |", with_interval(targets, average));
  }
  fmt::print("\n");
}

}  // namespace

void report_refining(const Benchmark& benchmark, const Model& model) {
  const Context& context = benchmark.context;
  const FeatureCache& cache = benchmark.cache;
  const Plan plan(context, model.network, {"contacts"});
  std::vector<RefinedTarget> alone;
  std::map<std::string, std::vector<RefinedTarget>> by_method;
  for (const Chain& chain : benchmark.chains) {
    const Properties properties = cached_properties(context, cache, chain, model.properties);
    const Plan::Shared shared = plan.share(cached_precision_inputs(
        context.memory(), cache, chain, model.network, whole_chain(chain.length)));
    const auto add = [&](const ContactMap& rough, std::vector<RefinedTarget>& targets) {
      const Tensor contacts =
          plan.run(cached_rcmpm_inputs(cache, chain, properties, rough), shared).at("contacts");
      const ContactMap refined = map_from_matrix(contacts.reshaped({chain.length, chain.length}));
      const auto precision = [&](const ContactMap& map, int64_t divisor) {
        return judge_top(map, chain.native, chain.length / divisor, long_range).precision();
      };
      const double before = precision(rough, 1);
      const double after = precision(refined, 1);
      if (!std::isnan(before))
        targets.push_back(
            {benchmark.neff(chain), before, after, after - before, precision(refined, 5)});
    };
    add(cached_plmdca_map(cache, chain), alone);
    // Maps are named TARGET.METHOD.EXTENSION.
    for (size_t map = 0; map < chain.maps.size(); ++map) {
      const std::string name = chain.files.contacts[map].stem().string();
      add(chain.maps[map], by_method[name.substr(name.rfind('.') + 1)]);
    }
  }

  fmt::print(
      "| rough map | targets | its top L | refined, top L | gain | refined, top L/5 "
      "|\n|---|---|---|---|---|---|\n");
  for (const DepthGroup& group : depth_groups)
    print_row(fmt::format("none (plmDCA), {}", group.name), in_group(alone, group));
  for (const auto& [method, targets] : by_method)
    print_row(method, in_group(targets, depth_groups[0]));
}

}  // namespace contactnet::study
