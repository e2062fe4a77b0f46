#include <contactnet/models/model.hpp>

#include <fmt/format.h>

#include <contactnet/core/resources.hpp>
#include <contactnet/models/io/keras_import.hpp>
#include <contactnet/models/io/stored_graph.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

constexpr ArchiveFormat model_format{"contactnet model", 1};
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
    Model model{stored_kind(contents.texts["kind"]), stored_graph(contents, "network", layers),
                stored_graph(contents, "properties", layers)};
    for (const auto& [name, text] : contents.texts) {
      if (name.starts_with(note_prefix)) model.notes[name.substr(note_prefix.size())] = text;
    }
    return model;
  } catch (const Error& error) {
    throw InputError(path.string(), error.what());
  }
}

}  // namespace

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
  ArchiveContents contents{.texts = {{"kind", to_string(model.kind)}}};
  store_graph(model.network, "network", contents);
  store_graph(model.properties, "properties", contents);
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
