#pragma once

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

/// The most chains that a query may have.
inline constexpr int max_chains = 2;

/// How a query's positions divide into chains, which follow each other with nothing between.
class ChainLayout {
 public:
  /// The separation of residues in different chains: beyond that of any two in one.
  static constexpr int between_chains = 1'000'000;

  /// One chain, of any length.
  ChainLayout() = default;
  /// Chains named A and B; one length gives the default. Throws InputError for more than
  /// max_chains.
  explicit ChainLayout(const std::vector<int64_t>& lengths);

  int count() const { return lengths_.empty() ? 1 : static_cast<int>(lengths_.size()); }
  /// Empty for one chain.
  const std::vector<int64_t>& lengths() const { return lengths_; }
  int chain_of(int64_t position) const { return position >= second_start_ ? 1 : 0; }
  int64_t start(int chain) const { return chain == 0 ? 0 : second_start_; }
  /// The position after the chain's last, in a query of `length`.
  int64_t end(int chain, int64_t length) const {
    return chain + 1 < count() ? start(chain + 1) : length;
  }
  /// |i - j| within a chain, and otherwise between_chains.
  int separation(int64_t i, int64_t j) const {
    return chain_of(i) == chain_of(j) ? static_cast<int>(std::abs(i - j)) : between_chains;
  }

  /// A or B; empty for one chain.
  std::string name(int chain) const;
  /// A position's number within its chain, from 1.
  int64_t number(int64_t position) const { return position - start(chain_of(position)) + 1; }
  /// As users see a position: 12, or in a complex B40.
  std::string label(int64_t position) const;

  /// The layout of `count` positions from `first` on.
  ChainLayout slice(int64_t first, int64_t count) const;

  bool operator==(const ChainLayout&) const = default;

 private:
  std::vector<int64_t> lengths_;
  int64_t second_start_ = std::numeric_limits<int64_t>::max();
};

}  // namespace contactnet
