#include <contactnet/data/formats/residues.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/data/formats/sequence_alignment.hpp>

namespace contactnet {

bool is_amino_acid(char letter) {
  constexpr uint32_t mask = [] {
    uint32_t bits = 0;
    for (const char known : blast_letters) bits |= 1U << (known - 'A');
    return bits;
  }();
  return letter >= 'A' && letter <= 'Z' && (mask >> (letter - 'A') & 1) != 0;
}

std::string without_gap_signs(std::string sequence) {
  std::ranges::replace(sequence, '-', 'X');
  return sequence;
}

bool is_stand_in(const Query& query) {
  return query.sequence.find('-') != std::string::npos;
}

std::optional<std::string> first_difference(std::string_view sequence, int64_t length,
                                            const Query& query) {
  if (is_stand_in(query) && related_one_for_one(sequence, query.sequence)) return std::nullopt;
  const bool other_length = query.length > 0 && length != query.length;
  const std::string lengths =
      fmt::format("it has {} residues and the query has {}", length, query.length);
  for (size_t i = 0; i < std::min(sequence.size(), query.sequence.size()); ++i) {
    if (!conflict(sequence[i], query.sequence[i])) continue;
    return fmt::format("position {} is {}, but {} in the query{}", i + 1, sequence[i],
                       query.sequence[i], other_length ? "; " + lengths : "");
  }
  return other_length ? std::optional(lengths) : std::nullopt;
}

std::string too_long(int64_t length) {
  return fmt::format("{} positions are more than the limit of {}; split the chain into domains",
                     length, max_length);
}

}  // namespace contactnet
