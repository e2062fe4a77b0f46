#include <contactnet/models/language/esm_files.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <set>
#include <sstream>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/fingerprint.hpp>
#include <contactnet/data/formats/json.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

EsmConfig parse_config(const nlohmann::json& json) {
  const auto require = [&](const char* key, const nlohmann::json& wanted, bool may_be_absent) {
    const nlohmann::json given = json.value(key, nlohmann::json());
    if (given == wanted || (given.is_null() && may_be_absent)) return;
    throw Error(fmt::format("its {} is {}, not {}", key, given.dump(), wanted.dump()));
  };
  require("model_type", "esm", false);
  require("position_embedding_type", "rotary", false);
  require("emb_layer_norm_before", false, true);
  require("is_folding_model", false, true);
  const auto count = [&](const char* key, int64_t least, int64_t most) {
    const int64_t value = json.at(key);
    if (value < least || value > most) throw Error(fmt::format("its {} is {}", key, value));
    return value;
  };
  const EsmConfig config{.layers = count("num_hidden_layers", 1, 256),
                         .heads = count("num_attention_heads", 1, 1024),
                         .width = count("hidden_size", 2, 1 << 15),
                         .hidden_width = count("intermediate_size", 1, 1 << 15),
                         .vocabulary = count("vocab_size", 3, 1 << 15),
                         .epsilon = json.value("layer_norm_eps", 1e-12F),
                         .token_dropout = json.value("token_dropout", false),
                         .rotation_base = json.value("rope_theta", 1e4)};
  if (config.width % (2 * config.heads) != 0) throw Error("its heads have no even width");
  return config;
}

std::string plain_name(std::string name) {
  if (name.starts_with("esm.")) name.erase(0, 4);
  if (name.ends_with("LayerNorm.gamma")) name.replace(name.size() - 5, 5, "weight");
  if (name.ends_with("LayerNorm.beta")) name.replace(name.size() - 4, 4, "bias");
  return name;
}

}  // namespace

EsmConfig read_esm_config(const fs::path& path) {
  const std::string text = read_file(path);
  try {
    return parse_config(parse_bounded_json(text));
  } catch (const std::exception& error) {
    throw InputError(path.string(), fmt::format("this is not an ESM-2 model: {}", error.what()));
  }
}

std::vector<std::string> read_esm_index(const fs::path& path) {
  const std::string text = read_file(path);
  std::set<std::string> files;
  try {
    const nlohmann::json index = parse_bounded_json(text);
    for (const nlohmann::json& entry : index.at("weight_map")) {
      const std::string file = entry;
      if (fs::path(file).filename() != file || !file.ends_with(".safetensors")) {
        throw Error(entry.dump() + " is not a safetensors file beside it");
      }
      files.insert(file);
    }
  } catch (const std::exception& error) {
    throw InputError(path.string(), fmt::format("the index is damaged: {}", error.what()));
  }
  return {files.begin(), files.end()};
}

EsmFiles::EsmFiles(const fs::path& folder)
    : folder_(folder), config_(read_esm_config(folder / esm_config_file)) {
  std::istringstream words(read_file(folder / esm_vocabulary_file));
  vocabulary_.assign(std::istream_iterator<std::string>(words), {});
  const auto knows = [&](const char* token) { return std::ranges::count(vocabulary_, token) == 1; };
  if (std::ssize(vocabulary_) > config_.vocabulary ||
      !std::ranges::all_of(std::array{"<cls>", "<eos>", "G", "X"}, knows)) {
    throw InputError((folder / esm_vocabulary_file).string(), "this is not the model's vocabulary");
  }

  std::vector<std::string> names{std::string(esm_weights_file)};
  if (!fs::exists(folder / esm_weights_file) && fs::exists(folder / esm_index_file)) {
    names = read_esm_index(folder / esm_index_file);
  }
  Fingerprint stamp;
  for (const std::string& name : names) {
    const auto& file = files_.emplace_back(std::make_shared<Safetensors>(folder / name));
    for (const auto& entry : file->entries())
      arrays_[plain_name(entry.first)] = {file, entry.first};
    stamp.add(fmt::format("{} {}", fs::file_size(file->path()),
                          fs::last_write_time(file->path()).time_since_epoch().count()));
  }
  stamp_ = stamp.text();
  fingerprint_ = sample_fingerprint();
}

const EsmFiles::Array& EsmFiles::find(const std::string& name, const Shape& shape) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) {
    throw InputError((files_.size() == 1 ? files_[0]->path() : folder_).string(),
                     fmt::format("these are not the weights of an ESM-2 with its contact head: {} "
                                 "is missing",
                                 name));
  }
  const Array& array = found->second;
  if (array.shape() == shape) return array;
  throw InputError(array.file->path().string(),
                   fmt::format("{} is {}, but {} implies {}", name, to_string(array.shape()),
                               esm_config_file, to_string(shape)));
}

void EsmFiles::read(const std::string& name, const Tensor& target) const {
  const Array& array = find(name, target.shape());
  array.file->read(array.stored_name, 0, target.size(), target.data());
}

Tensor EsmFiles::read(const std::string& name, const Shape& shape) const {
  find(name, shape);
  Tensor tensor = Tensor::zeros(shape);
  read(name, tensor);
  return tensor;
}

Tensor EsmFiles::view(const std::string& name, const Shape& shape) const {
  const Array& array = find(name, shape);
  return array.file->view(array.stored_name);
}

std::vector<float> EsmFiles::frequencies() const {
  const int64_t count = config_.width / config_.heads / 2;
  // The makers trained with these rounded to 16 bits, so the stored ones go before the formula.
  for (const auto& [name, array] : arrays_) {
    if (!name.ends_with(".inv_freq")) continue;
    const Tensor stored = read(name, Shape{count});
    return {stored.data(), stored.data() + count};
  }
  std::vector<float> values(count);
  for (int64_t c = 0; c < count; ++c) {
    values[c] = std::pow(config_.rotation_base, -static_cast<double>(c) / count);
  }
  return values;
}

std::string EsmFiles::sample_fingerprint() const {
  Fingerprint fingerprint;
  fingerprint.add(fmt::format("{} {} {} {} {}", config_.layers, config_.heads, config_.epsilon,
                              config_.token_dropout, fmt::join(vocabulary_, " ")));
  for (const auto& [name, array] : arrays_) {
    const bool is_used = name.starts_with("encoder.") || name.starts_with("contact_head.") ||
                         name.starts_with("embeddings.word_embeddings");
    if (!is_used || name.ends_with(".inv_freq")) continue;
    std::array<float, 256> sample{};
    const int64_t size = element_count(array.shape());
    const int64_t count = std::min(size, std::ssize(sample));
    array.file->read(array.stored_name, (size - count) / 2, count, sample.data());
    fingerprint.add(name + to_string(array.shape()));
    fingerprint.add({reinterpret_cast<const char*>(sample.data()), sizeof sample});
  }
  return fingerprint.text();
}

}  // namespace contactnet
