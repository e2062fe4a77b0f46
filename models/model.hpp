#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <contactnet/layers/graph.hpp>
#include <contactnet/layers/registry.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class ModelKind { rrqnet, rcmpm };

/// "rrqnet" or "rcmpm".
std::string to_string(ModelKind kind);

// The names of a model's graphs.
inline constexpr const char* main_graph = "network";
/// Predicts secondary structure and accessibility.
inline constexpr const char* property_part = "properties";
/// The RCMPM that an extended rrQNet starts from.
inline constexpr const char* evolutionary_part = "evolutionary";
/// Reduces a language model's attention maps. The notes describe that model.
inline constexpr const char* language_part = "language";
inline constexpr const char* language_note = "language_fingerprint";
inline constexpr const char* language_width_note = "language_width";

/// Trained weights with all that is needed to run them.
struct Model {
  ModelKind kind = ModelKind::rrqnet;
  Graph network;
  /// Further graphs, whose results the network reads. Names hold no slash and no full stop.
  std::map<std::string, Graph, std::less<>> parts;
  /// Where the model came from, such as its config and validation figures. Keys hold no slash.
  std::map<std::string, std::string, std::less<>> notes;

  /// The network or a part. Throws InputError if there is none of this name.
  const Graph& graph(std::string_view name) const;
  int64_t parameter_count() const;
};

/// Returns `model`, or throws InputError if it is of the other kind.
const Model& require_kind(const Model& model, ModelKind kind);

/// Changes with the model's layers or weights.
std::string fingerprint_of(const Model& model);

/// Reads this project's HDF5 file or a Keras 2 folder. Add your own layers to `layers`. Throws
/// InputError.
Model load_model(const std::filesystem::path& path, const LayerRegistry& layers = {});

/// Writes the file whole or not at all.
void save_model(const Model& model, const std::filesystem::path& path);

/// The weights that come with the library.
Model shipped_model(ModelKind kind);

}  // namespace contactnet
