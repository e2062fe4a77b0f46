#include <contactnet/models/language/tokens.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include <contactnet/core/error.hpp>

namespace contactnet {

Tokens tokenise(std::string_view sequence, std::span<const std::string> vocabulary) {
  if (sequence.empty() || sequence.starts_with(':') || sequence.ends_with(':') ||
      sequence.find("::") != std::string_view::npos) {
    throw InputError("the sequence has an empty chain");
  }
  Tokens tokens;
  int position = 0;
  const auto add = [&](std::string_view word) {
    auto found = std::ranges::find(vocabulary, word);
    if (found == vocabulary.end()) found = std::ranges::find(vocabulary, "X");
    tokens.numbers.push_back(static_cast<int>(found - vocabulary.begin()));
    tokens.positions.push_back(position++);
  };
  add("<cls>");
  for (const char sign : sequence) {
    const auto code = static_cast<unsigned char>(sign);
    if (sign == ':') {
      for (int glycine = 0; glycine < linker_length; ++glycine) {
        if (glycine == linker_length / 2) position += chain_offset;
        add("G");
      }
    } else if (std::isalpha(code) != 0 || sign == '-') {
      tokens.residues.push_back(std::ssize(tokens.numbers));
      // The vocabulary has a gap, but training never used it.
      add(std::string(1, sign == '-' ? 'X' : static_cast<char>(std::toupper(code))));
    } else {
      throw InputError(fmt::format("the sequence holds {:?}, which is no residue", sign));
    }
  }
  add("<eos>");
  return tokens;
}

NamedTensors esm_inputs(const Tokens& tokens, std::span<const float> frequencies) {
  const int64_t count = std::ssize(tokens.numbers);
  const int64_t half = std::ssize(frequencies);
  const Tensor numbers = Tensor::zeros({1, 1, count, 1});
  std::ranges::copy(tokens.numbers, numbers.data());
  const Tensor counted = Tensor::zeros({1, 1, count, 1});
  for (const int64_t token : tokens.residues) counted.data()[token] = 1;
  const Tensor rotation = Tensor::zeros({1, 1, count, 2 * half});
  for (int64_t token = 0; token < count; ++token) {
    for (int64_t c = 0; c < half; ++c) {
      const float angle = static_cast<float>(tokens.positions[token]) * frequencies[c];
      rotation.data()[2 * half * token + c] = std::cos(angle);
      rotation.data()[2 * half * token + half + c] = std::sin(angle);
    }
  }
  return {{"tokens", numbers}, {"rotation", rotation}, {"counted", counted}};
}

}  // namespace contactnet
