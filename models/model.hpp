#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include <contactnet/layers/graph.hpp>
#include <contactnet/layers/registry.hpp>

namespace contactnet {

enum class ModelKind { rrqnet, rcmpm };

/// "rrqnet" or "rcmpm".
std::string to_string(ModelKind kind);

/// Trained weights with all that is needed to run them.
struct Model {
  ModelKind kind = ModelKind::rrqnet;
  Graph network;
  /// RCMPM's predictor of secondary structure and accessibility; otherwise empty.
  Graph properties;
  /// Where the model came from, such as its config and validation figures. Keys hold no slash.
  std::map<std::string, std::string, std::less<>> notes;
};

/// Reads this project's HDF5 file or a Keras 2 folder. Add your own layers to `layers`. Throws
/// InputError.
Model load_model(const std::filesystem::path& path, const LayerRegistry& layers = {});

/// Writes the file whole or not at all.
void save_model(const Model& model, const std::filesystem::path& path);

/// The weights that come with the library.
Model shipped_model(ModelKind kind);

}  // namespace contactnet
