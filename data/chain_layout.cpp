#include <contactnet/data/chain_layout.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/core/error.hpp>

namespace contactnet {

ChainLayout::ChainLayout(const std::vector<int64_t>& lengths) {
  if (std::ssize(lengths) > max_chains) {
    throw InputError(fmt::format("a complex of {} chains is not supported: the limit is {}",
                                 lengths.size(), max_chains));
  }
  if (lengths.size() < 2) return;
  if (std::ranges::min(lengths) < 1) throw InputError("a chain of a complex has no residues");
  lengths_ = lengths;
  second_start_ = lengths[0];
}

std::string ChainLayout::name(int chain) const {
  return lengths_.empty() ? "" : std::string{static_cast<char>('A' + chain)};
}

std::string ChainLayout::label(int64_t position) const {
  return name(chain_of(position)) + std::to_string(number(position));
}

ChainLayout ChainLayout::slice(int64_t first, int64_t count) const {
  if (count < 2 || chain_of(first) == chain_of(first + count - 1)) return {};
  return ChainLayout({second_start_ - first, first + count - second_start_});
}

}  // namespace contactnet
