#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/models/language/safetensors.hpp>

namespace contactnet {

inline constexpr std::string_view esm_config_file = "config.json";
inline constexpr std::string_view esm_vocabulary_file = "vocab.txt";
inline constexpr std::string_view esm_weights_file = "model.safetensors";
/// Stands in for the weights of a model that is cut into several files.
inline constexpr std::string_view esm_index_file = "model.safetensors.index.json";

struct EsmConfig {
  int64_t layers = 0;
  int64_t heads = 0;
  int64_t width = 0;
  int64_t hidden_width = 0;
  int64_t vocabulary = 0;
  float epsilon = 0;
  /// Training zeroed 12% of the embeddings, so they are scaled to match.
  bool token_dropout = false;
  double rotation_base = 0;
};

/// Throws InputError unless the file describes an ESM-2.
EsmConfig read_esm_config(const std::filesystem::path& path);

/// The files that an index names.
std::vector<std::string> read_esm_index(const std::filesystem::path& path);

/// A folder as `transformers` saves an ESM-2. Arrays go by their names there, less "esm.".
class EsmFiles {
 public:
  explicit EsmFiles(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  const EsmConfig& config() const { return config_; }
  const std::vector<std::string>& vocabulary() const { return vocabulary_; }

  /// These throw InputError unless the array is there, with that shape.
  void read(const std::string& name, const Tensor& target) const;
  Tensor read(const std::string& name, const Shape& shape) const;
  Tensor view(const std::string& name, const Shape& shape) const;

  /// Radians a position, for each pair of a head's channels.
  std::vector<float> frequencies() const;
  /// Of the settings, and of a sample of each array.
  const std::string& fingerprint() const { return fingerprint_; }
  /// Changes whenever the weights' files are written.
  const std::string& stamp() const { return stamp_; }

 private:
  struct Array {
    std::shared_ptr<const Safetensors> file;
    std::string stored_name;
    const Shape& shape() const { return file->entries().at(stored_name).shape; }
  };

  const Array& find(const std::string& name, const Shape& shape) const;
  std::string sample_fingerprint() const;

  std::filesystem::path folder_;
  EsmConfig config_;
  std::vector<std::string> vocabulary_;
  std::vector<std::shared_ptr<const Safetensors>> files_;
  std::map<std::string, Array> arrays_;
  std::string fingerprint_;
  std::string stamp_;
};

}  // namespace contactnet
