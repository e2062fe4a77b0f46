#include <utility>

#include <contactnet/data/statistics.hpp>
#include <contactnet/models/networks/extended.hpp>
#include <contactnet/train/data/examples.hpp>
#include <contactnet/train/data/scene_maps.hpp>
#include <contactnet/train/tasks/scene_task.hpp>
#include <contactnet/train/tasks/tasks.hpp>

namespace contactnet {
namespace {

class ExtendedRcmpmTask final : public SceneTask {
 public:
  using SceneTask::SceneTask;

  /// Each chain is predicted from its alignment, and with the language model. The figures are the
  /// long-range precision of the top L, and its gain over the manifest's maps.
  Metrics validate(const Context& context, const Graph& graph) const override {
    const Plan plan(context, graph, {"contacts"});
    std::vector<double> losses, from_alignment, from_both, from_sequence, gains;
    for (int64_t index = 0; index < std::ssize(run().valid()); ++index) {
      const Chain& chain = run().valid()[index];
      const auto refine = [&](bool language, const ContactMap* given) {
        Scene scene = validation_scene(index, {.language = language});
        const ContactMap rough =
            given != nullptr ? *given : default_rough_map(graph, scene.view(), scene.layout());
        const ContactMap refined = map_of_output(
            plan.run(predictor_inputs(graph, scene.view(), rough)).at("contacts"), chain.native);
        losses.push_back(map_loss(refined, chain.native));
        return long_range_precision(refined, chain.native);
      };
      if (chain.has_alignment() || !chain.with_language)
        from_alignment.push_back(refine(false, nullptr));
      if (chain.with_language)
        (chain.has_alignment() ? from_both : from_sequence).push_back(refine(true, nullptr));
      if (chain.maps.empty()) continue;
      gains.push_back(refine(!chain.has_alignment(), &chain.maps.back()) -
                      long_range_precision(chain.maps.back(), chain.native));
    }
    Metrics metrics = {{"loss", mean(losses)}};
    for (const auto& [name, values] : {std::pair{"long_l", &from_alignment},
                                       {"long_l_both", &from_both},
                                       {"long_l_sequence", &from_sequence},
                                       {"given_gain", &gains}}) {
      if (!values->empty()) metrics.emplace_back(name, mean(*values));
    }
    return metrics;
  }

 private:
  Batch example(const Crop& crop, Random& random) const override {
    constexpr float distance_weight = 0.15F;
    Scene scene = training_scene(crop, random);
    const ContactMap rough = make_map(scene, run().settings().maps, random);
    return {
        predictor_inputs(graph(), scene.view(), rough),
        {contact_objective(scene.truth()), distogram_objective(scene.truth(), distance_weight)}};
  }
};

}  // namespace

std::unique_ptr<Task> make_extended_rcmpm_task(const Context& context, const Run& run,
                                               const RcmpmSettings& settings, Graph properties) {
  Model model = run.start().value_or(Model{ModelKind::rcmpm});
  model.parts[property_part] = std::move(properties);
  std::optional<CachedFeature> language = prepare_language(context, run, model);
  const auto width = model.notes.find(language_width_note);
  model.network = run.with_starting_weights(
      build_extended_rcmpm(settings, width == model.notes.end() ? 0 : std::stoll(width->second)));
  const MapShares& shares = run.settings().maps;
  const bool teaches = shares.refined + shares.informed > 0;
  return std::make_unique<ExtendedRcmpmTask>(run, std::move(model), std::move(language),
                                             teaches ? run.start() : std::nullopt);
}

}  // namespace contactnet
