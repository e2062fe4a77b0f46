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
      for (const bool language : {false, true}) {
        if (language ? !chain.with_language : chain.with_language && !chain.has_alignment())
          continue;
        Scene scene = validation_scene(index, {.language = language});
        if (graph.has_input("prior")) scene.prior();
        const auto refine = [&](const ContactMap& rough) {
          const ContactMap refined = map_of_output(
              plan.run(predictor_inputs(graph, scene.view(), rough)).at("contacts"), chain.native);
          losses.push_back(map_loss(refined, chain.native));
          return long_range_precision(refined, chain.native);
        };
        std::vector<double>& with_language = chain.has_alignment() ? from_both : from_sequence;
        (language ? with_language : from_alignment)
            .push_back(refine(default_rough_map(graph, scene.view(), scene.layout())));
        if (chain.maps.empty() || (language && chain.has_alignment())) continue;
        gains.push_back(refine(chain.maps.back()) -
                        long_range_precision(chain.maps.back(), chain.native));
      }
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
    Scene scene = training_scene(crop, training_lighting(crop, random));
    if (graph().has_input("prior")) scene.prior();
    const ContactMap rough = make_map(scene, run().settings().maps, random, graph());
    return {
        predictor_inputs(graph(), scene.view(), rough),
        {contact_objective(scene.truth()), distogram_objective(scene.truth(), distance_weight)}};
  }
};

}  // namespace

std::unique_ptr<Task> make_extended_rcmpm_task(const Context& context, const Run& run,
                                               const RcmpmSettings& settings,
                                               const std::function<Graph()>& train_properties,
                                               const std::optional<Model>& first_pass) {
  Model model = first_pass.value_or(run.start().value_or(Model{ModelKind::rcmpm}));
  if (first_pass) model.parts[evolutionary_part] = evolutionary_module(*first_pass);
  const bool is_second = model.parts.contains(evolutionary_part);
  // A first pass was trained with its own property network.
  if (!is_second) model.parts[property_part] = train_properties();
  std::optional<CachedFeature> language = prepare_language(context, run, model);
  const MapShares& shares = run.settings().maps;
  std::optional<Model> teacher;
  if (is_second) teacher = model;
  if (!is_second && shares.refined + shares.informed > 0) teacher = run.start();
  const auto width = model.notes.find(language_width_note);
  model.network = run.with_starting_weights(
      build_extended_rcmpm(settings, width == model.notes.end() ? 0 : std::stoll(width->second),
                           is_second ? RcmpmPass::second : RcmpmPass::first));
  return std::make_unique<ExtendedRcmpmTask>(run, std::move(model), std::move(language), teacher);
}

}  // namespace contactnet
