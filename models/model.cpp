#include <contactnet/models/model.hpp>

#include <fmt/format.h>

#include <utility>

#include <contactnet/core/fingerprint.hpp>
#include <contactnet/core/resources.hpp>
#include <contactnet/models/io/keras_import.hpp>
#include <contactnet/models/io/stored_graph.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

constexpr ArchiveFormat model_format{"contactnet model", 2};
constexpr std::string_view note_prefix = "note.";

ModelKind stored_kind(std::string_view name) {
  for (const ModelKind kind : {ModelKind::rrqnet, ModelKind::rcmpm}) {
    if (name == to_string(kind)) return kind;
  }
  throw InputError(fmt::format("the kind of model, '{}', is unknown", name));
}

Model read_model_file(const fs::path& path, const LayerRegistry& layers) {
  ArchiveContents contents = Archive(path, model_format).contents();
  try {
    Model model{stored_kind(contents.texts["kind"]), stored_graph(contents, main_graph, layers)};
    for (const auto& [name, text] : contents.texts) {
      if (name.starts_with(note_prefix)) {
        model.notes[name.substr(note_prefix.size())] = text;
      } else if (name != "kind" && name != main_graph) {
        // Version 1 stores an empty property network for rrQNet.
        Graph part = stored_graph(contents, name, layers);
        if (!part.nodes().empty()) model.parts[name] = std::move(part);
      }
    }
    return model;
  } catch (const Error& error) {
    throw InputError(path.string(), error.what());
  }
}

ArchiveContents stored_graphs(const Model& model) {
  ArchiveContents contents;
  store_graph(model.network, main_graph, contents);
  for (const auto& [name, part] : model.parts) store_graph(part, name, contents);
  return contents;
}

}  // namespace

const Graph& Model::graph(std::string_view name) const {
  if (name == main_graph) return network;
  const auto part = parts.find(name);
  if (part == parts.end()) throw InputError(fmt::format("the model has no '{}' network", name));
  return part->second;
}

int64_t Model::parameter_count() const {
  int64_t count = network.parameter_count();
  for (const auto& [name, part] : parts) count += part.parameter_count();
  return count;
}

const Model& require_kind(const Model& model, ModelKind kind) {
  if (model.kind == kind) return model;  // NOLINT(bugprone-return-const-ref-from-parameter)
  throw InputError(fmt::format("this is an {} model, but {} needs an {} one", to_string(model.kind),
                               kind == ModelKind::rrqnet ? "scoring" : "refining",
                               to_string(kind)));
}

std::string fingerprint_of(const Model& model) {
  const ArchiveContents contents = stored_graphs(model);
  Fingerprint fingerprint;
  for (const auto& [name, text] : contents.texts) fingerprint.add(text);
  for (const auto& [name, tensor] : contents.tensors) fingerprint.add(tensor);
  return fingerprint.text();
}

std::string to_string(ModelKind kind) {
  return kind == ModelKind::rrqnet ? "rrqnet" : "rcmpm";
}

Model load_model(const fs::path& path, const LayerRegistry& layers) {
  if (path.filename() == "model.json" || path.filename() == "modelw.h5") {
    return import_keras(path.parent_path());
  }
  return fs::is_directory(path) ? import_keras(path) : read_model_file(path, layers);
}

void save_model(const Model& model, const fs::path& path) {
  ArchiveContents contents = stored_graphs(model);
  contents.texts["kind"] = to_string(model.kind);
  for (const auto& [name, text] : model.notes) {
    contents.texts[std::string(note_prefix) + name] = text;
  }
  write_archive(path, model_format, contents);
}

Model shipped_model(ModelKind kind) {
  const fs::path path =
      library_folder().parent_path() / "share/contactnet/weights" / (to_string(kind) + ".h5");
  if (!fs::exists(path)) throw Error("the shipped weights are missing: " + path.string());
  return load_model(path);
}

}  // namespace contactnet
