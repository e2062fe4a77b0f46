#pragma once

#include <filesystem>
#include <optional>

#include <contactnet/models/model.hpp>
#include <contactnet/train/config.hpp>

namespace contactnet {

/// A model that a config names.
struct StartingModel {
  /// Empty if it names none.
  std::filesystem::path name;
  ModelKind kind = ModelKind::rrqnet;
  bool is_shipped = false;

  std::optional<Model> load() const;
};

/// Reads `start_from`. A config with no `model` keys takes that model's settings as its defaults,
/// with the changes that suit fine-tuning.
StartingModel read_starting_model(Config& config, ModelKind kind);

}  // namespace contactnet
