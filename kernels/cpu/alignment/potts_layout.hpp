#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <contactnet/kernels/cpu/alignment/variables.hpp>

namespace contactnet::cpu::alignment {

/// How a Potts model and its rows are laid out. The variables are cut into slabs of whole columns.
/// A point holds a tile of couplings for each pair of slabs, then a field for each variable. A tile
/// on the diagonal uses only the entries whose first variable is of an earlier column.
struct PottsLayout {
  static constexpr int slab = 64;
  static constexpr int tile = slab * slab;
  /// Rows whose residuals for one slab stay in the second cache.
  static constexpr int chunk = 3072;
  /// Likewise the most variables whose couplings with one slab do.
  static constexpr int part_size = 4096;

  explicit PottsLayout(const WeightedRows& rows);

  int64_t slabs() const { return variables.size() / slab; }
  /// For first <= second.
  static int64_t tile_offset(int64_t first, int64_t second) {
    return (second * (second + 1) / 2 + first) * tile;
  }
  int64_t field_offset() const { return tile_offset(0, slabs()); }
  /// The rows of a chunk, counted from its start, that depart to a variable.
  std::span<const uint16_t> holders(int64_t chunk_index, int64_t variable) const {
    const int64_t* start = &holder_starts[chunk_index * variables.size() + variable];
    return {holder_rows.data() + start[0], holder_rows.data() + start[1]};
  }
  /// A row's departures to one part of the variables.
  std::span<const uint16_t> departures(int64_t row, int64_t part) const {
    const uint16_t* start = &part_starts[row * (parts + 1) + part];
    return variables.departures(row).subspan(start[0], start[1] - start[0]);
  }

  /// Zeroes the entries of a tile on the diagonal that stand for no coupling.
  void clear_unused(int64_t index, float* diagonal) const;

  Variables variables;
  int64_t parts;
  float penalty;
  float heaviest_row = 0;
  /// The first column of each slab, and then the length.
  std::vector<int> slab_columns;

  // For each variable; all zero for padding.
  std::vector<float> frequencies;
  std::vector<float> variances;
  /// 1 / sqrt(members): a variable's coordinate is the length of the vector of its states' values.
  std::vector<float> shares;
  std::vector<float> starting_fields;

  std::vector<uint16_t> part_starts;
  std::vector<uint16_t> holder_rows;
  std::vector<int64_t> holder_starts;
};

class Deflation;

/// The floats that evaluate_slab needs for its work.
inline int64_t slab_scratch_size(const PottsLayout& layout) {
  return (layout.variables.size() + PottsLayout::chunk) * PottsLayout::slab * 3 / 2 +
         PottsLayout::tile;
}

// For the functions below, `deflation` has been settled on the point.

/// The pseudo-likelihood of one slab's columns and the penalty on their fields. Writes the fields'
/// gradient. The slab's half of the derivative by each coupling goes to `gradient` where it is a
/// tile's second slab, and to `mirror` where it is the first.
double evaluate_slab(const PottsLayout& layout, const Deflation& deflation, int64_t slab,
                     const float* point, float* gradient, float* mirror, float* scratch);

/// Joins the halves for the tiles whose second slab this is, and returns their penalty. The
/// gradient has yet to be deflated.
double finish_slab(const PottsLayout& layout, const Deflation& deflation, int64_t slab,
                   const float* point, const float* mirror, float* gradient);

/// One tile of a point as the couplings between single states.
void tile_couplings(const PottsLayout& layout, const Deflation& deflation, int64_t first,
                    int64_t second, const float* point, float* couplings);

}  // namespace contactnet::cpu::alignment
