#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <contactnet/kernels/cpu/alignment/potts_layout.hpp>

namespace contactnet::cpu::alignment {

/// Gaps and subfamilies make many columns vary together. The objective is up to 50 times steeper
/// along the covariance's leading eigenvectors U than along a single coupling, which can double
/// the evaluations. This symmetric map of the couplings X shortens steps along them:
///
///   X - U R' - R U',  where R is most of X U.
///
/// A strip is the tiles of one second slab, which lie together. To map a point or a gradient,
/// measure every strip, settle, and apply to each tile.
class Deflation {
 public:
  /// More save hardly any evaluations.
  static constexpr int rank = 4;
  /// A vector over the variables, for each eigenvector.
  using Vectors = std::array<std::vector<float>, rank>;

  explicit Deflation(const PottsLayout& layout);

  /// Threads may take different strips, while others still apply what was last settled.
  void measure(int64_t second, const float* couplings);
  void settle();
  /// `result` may be `tile`.
  void apply(int64_t first, int64_t second, const float* tile, float* result) const;

 private:
  /// Both X U and U' X reach the part of X within U's span, so each takes only its share.
  void share_overlap();

  const PottsLayout& layout_;
  Vectors directions_;
  /// The share of X U that is removed.
  Vectors damping_;
  Vectors removed_;
  /// Each strip's part of X U, as far as it reaches.
  std::vector<Vectors> parts_;
};

}  // namespace contactnet::cpu::alignment
