#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Between two chains come this many glycines, and halfway along them the positions jump.
inline constexpr int linker_length = 25;
inline constexpr int chain_offset = 100;

/// A sequence as the model reads it.
struct Tokens {
  std::vector<int> numbers;
  std::vector<int> positions;
  /// The token of each residue.
  std::vector<int64_t> residues;
};

/// Letters of either case; - is an unknown residue, and : separates chains. Throws InputError for
/// any other sign, and for an empty chain.
Tokens tokenise(std::string_view sequence, std::span<const std::string> vocabulary);

/// The inputs of build_esm's graph.
NamedTensors esm_inputs(const Tokens& tokens, std::span<const float> frequencies);

}  // namespace contactnet
