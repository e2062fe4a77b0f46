#include <contactnet/train/tasks/starting_model.hpp>

#include <sstream>
#include <string>

namespace contactnet {
namespace {

/// From the note that a run leaves in its model, less what describes that run's data.
SettingValues settings_of(const Model& model) {
  SettingValues settings;
  const auto note = model.notes.find("config");
  std::istringstream lines(note == model.notes.end() ? "" : note->second);
  for (std::string line; std::getline(lines, line);) {
    const size_t colon = line.find(": ");
    if (colon == std::string::npos || line.starts_with("data.")) continue;
    settings[line.substr(0, colon)] = line.substr(colon + 2);
  }
  for (const char* key : {"seed", "maps.refiners", "training.steps", "language.longest"})
    settings.erase(key);
  return settings;
}

/// Small steps, and no language model unless a chain has no alignment.
void suit_fine_tuning(SettingValues& settings) {
  if (settings["model.design"] != "extended") settings.erase("maps.informed");
  if (settings["model.design"].empty()) settings.erase("model.design");
  settings["training.epochs"] = "10";
  settings["optimiser.learning_rate"] = "0.0002";
  settings["optimiser.warmup_steps"] = "20";
  settings["properties.optimiser.learning_rate"] = "0.0002";
  settings["language.alignment_share"] = "0";
}

}  // namespace

std::optional<Model> StartingModel::load() const {
  if (name.empty()) return std::nullopt;
  Model model = is_shipped ? shipped_model(kind) : load_model(name);
  if (model.kind != kind) {
    throw InputError(name.string(), "is an " + to_string(model.kind) + " model, where an " +
                                        to_string(kind) + " one is needed");
  }
  return model;
}

StartingModel read_starting_model(Config& config, ModelKind kind) {
  StartingModel start{.kind = kind, .is_shipped = config.is("start_from", "shipped")};
  config.read("start_from", start.name);
  if (start.is_shipped) start.name = "shipped";
  if (start.name.empty() || config.has("model")) return start;
  SettingValues settings = settings_of(*start.load());
  if (settings.empty()) return start;
  suit_fine_tuning(settings);
  config.add_defaults(settings);
  return start;
}

}  // namespace contactnet
