#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <contactnet/core/random.hpp>
#include <contactnet/core/tensor.hpp>
#include "tests/support/paths.hpp"

namespace contactnet::test {

/// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> earlier_;
};

/// An ESM-2 with random weights, in a folder as the hub has it. While it lives, packed weights go
/// to a scratch folder, for this process and those that it starts.
struct TinyEsm {
  static constexpr int64_t layers = 2;
  static constexpr int64_t heads = 3;
  static constexpr int64_t head_width = 6;
  static constexpr int64_t width = heads * head_width;
  static constexpr int64_t hidden_width = 37;
  static constexpr std::string_view letters = "LAGVSERTIDPKQNFYMHWCXBUZO";

  explicit TinyEsm(int64_t seed = 1);
  /// Writes `weights` again.
  void save() const;

  ScratchFolder scratch;
  std::filesystem::path folder = scratch.path() / "tiny-esm";
  std::filesystem::path packed_folder = scratch.path() / "packed";
  ScopedVariable cache{"CONTACTNET_CACHE", packed_folder};
  NamedTensors weights;
};

std::string random_sequence(int64_t length, Random& random);

}  // namespace contactnet::test
