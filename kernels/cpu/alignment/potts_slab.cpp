// The pseudo-likelihood and its gradient, for one slab of 64 variables against all the others. With
// one-hot rows, a row's logits are a sum of lines of the couplings, and a line of the gradient is a
// sum of lines of the residuals. Limited by loads from the second cache, so both tables are
// 16-bit integers and are taken in parts that fit.

#include <cblas.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <contactnet/kernels/cpu/alignment/potts_deflation.hpp>
#include <contactnet/kernels/cpu/alignment/potts_layout.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/alignment/potts_slab.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/alignment/lines-inl.hpp>
#include <contactnet/kernels/cpu/network/activations-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {
namespace {

/// Far beyond any fitted logit, and keeps a wild trial step finite.
constexpr float logit_limit = 40;
/// Rows whose logits stay in the first cache.
constexpr int64_t block_rows = 16;

/// Calls body(offset in the tile, units, shares) for each vector of a tile. The units are near
/// coupling_unit, which is enough: they only scale the coordinates.
template <typename Body>
HWY_INLINE void each_unit(const PottsLayout& layout, int64_t first, int64_t second,
                          const Body& body) {
  const Tag d;
  const auto stiffness = hn::Set(d, 2 * layout.penalty);
  const auto total = static_cast<float>(layout.variables.total());
  const float* variances = &layout.variances[second * width];
  const float* shares = &layout.shares[second * width];
  for (int a = 0; a < width; ++a) {
    const auto variance = hn::Set(d, 2 * total * layout.variances[first * width + a]);
    const auto share = hn::Set(d, layout.shares[first * width + a]);
    for (size_t b = 0; b < width; b += hn::Lanes(d)) {
      const auto curvature = hn::MulAdd(variance, hn::LoadU(d, variances + b), stiffness);
      body(a * width + b, hn::ApproximateReciprocalSqrt(curvature),
           hn::Mul(share, hn::LoadU(d, shares + b)));
    }
  }
}

void scale_tile(const PottsLayout& layout, const Deflation& deflation, int64_t first,
                int64_t second, const float* point, float* couplings) {
  const Tag d;
  deflation.apply(first, second, point + PottsLayout::tile_offset(first, second), couplings);
  each_unit(layout, first, second, [&](size_t at, auto units, auto shares) HWY_ATTR {
    hn::Store(hn::Mul(hn::Load(d, couplings + at), hn::Mul(units, shares)), d, couplings + at);
  });
}

void transpose_tile(const float* tile, float* result) {
  cblas_somatcopy(CblasRowMajor, CblasTrans, width, width, 1, tile, width, result, width);
}

class SlabPass {
 public:
  SlabPass(const PottsLayout& layout, int64_t slab, float* scratch)
      : layout_(layout),
        variables_(layout.variables),
        slab_(slab),
        first_column_(layout.slab_columns[slab]),
        columns_(layout.slab_columns[slab + 1] - first_column_),
        couplings_(reinterpret_cast<Line*>(scratch)),
        derivatives_(couplings_),
        partial_logits_(derivatives_ + variables_.size()),
        masks_(partial_logits_ + PottsLayout::chunk),
        coupling_table_(reinterpret_cast<WholeLine*>(masks_ + width)),
        residual_table_(coupling_table_ + variables_.size()) {
    std::fill_n(masks_, columns_, Line{});
    for (int k = 0; k < width; ++k) {
      if (own(k).members > 0) masks_[own(k).column - first_column_][k] = 1;
    }
  }

  double run(const Deflation& deflation, const float* point, float* gradient, float* mirror) {
    gather_couplings(deflation, point);
    const int64_t fields = layout_.field_offset() + slab_ * width;
    double value = prepare_logits(point + fields);
    std::fill_n(derivatives_, variables_.size(), Line{});
    for (int64_t first = 0; first < variables_.depth(); first += PottsLayout::chunk) {
      value += add_chunk(first);
    }
    finish_derivatives(gradient + fields);
    scatter_derivatives(gradient, mirror);
    return value;
  }

 private:
  const Variable& own(int k) const { return variables_[slab_ * width + k]; }
  float field_scale(int k) const {
    return field_unit(static_cast<float>(own(k).count)) * layout_.shares[slab_ * width + k];
  }

  void gather_couplings(const Deflation& deflation, const float* point) {
    std::array<Line, width> turned;
    for (int64_t other = 0; other < layout_.slabs(); ++other) {
      Line* tile = couplings_ + other * width;
      if (other < slab_) {
        scale_tile(layout_, deflation, other, slab_, point, tile->data());
        continue;
      }
      scale_tile(layout_, deflation, slab_, other, point, turned[0].data());
      transpose_tile(turned[0].data(), tile->data());
      if (other > slab_) continue;
      for (int a = 0; a < width; ++a) tile[a].add(1, turned[a]);
    }
  }

  /// Finds the fields and the logits of a row with no departures, and makes each line of the
  /// couplings the change that departing to it brings. Returns the fields' penalty.
  double prepare_logits(const float* coordinates) {
    Line mean_change{};
    Line commonest_sum{};
    Line squares{};
    for (int64_t j = 0; j < variables_.length(); ++j) {
      const Column& column = variables_.column(j);
      const Line commonest = couplings_[column.commonest];
      commonest_sum.add(1, commonest);
      const Tag d;
      for (size_t k = 0; k < width; k += hn::Lanes(d)) {
        auto mean = hn::Load(d, &mean_change[k]);
        auto largest = hn::Zero(d);
        for (int v = column.begin; v < column.end; ++v) {
          const auto change = hn::Load(d, &couplings_[v][k]) - hn::Load(d, &commonest[k]);
          hn::Store(change, d, &couplings_[v][k]);
          mean = hn::MulAdd(hn::Set(d, layout_.frequencies[v]), change, mean);
          largest = hn::Max(largest, hn::Abs(change));
        }
        hn::Store(mean, d, &mean_change[k]);
        hn::Store(hn::MulAdd(largest, largest, hn::Load(d, &squares[k])), d, &squares[k]);
      }
    }
    fill_coupling_table(squares);
    double penalty = 0;
    for (int k = 0; k < width; ++k) {
      const float logit = layout_.starting_fields[slab_ * width + k] +
                          coordinates[k] * field_scale(k) - mean_change[k];
      const float field = logit - commonest_sum[k];
      const auto members = static_cast<float>(own(k).members);
      base_logits_[k] = logit + std::log(std::max(members, 1.0F));
      field_pull_[k] = 2 * field_penalty * members * field;
      penalty += field_penalty * members * field * field;
    }
    return penalty;
  }

  /// `squares` sums the square of each column's largest change. The lines of a sum are of different
  /// columns, so this bounds it.
  void fill_coupling_table(const Line& squares) {
    const Tag d;
    const auto terms = static_cast<float>(std::min<int64_t>(lines_at_once, variables_.length()));
    Line scales;
    for (int k = 0; k < width; ++k) {
      coupling_units_[k] = std::max(std::sqrt(terms * squares[k]) / largest_sum, 1e-12F);
      scales[k] = 1 / coupling_units_[k];
    }
    for (int64_t v = 0; v < variables_.size(); ++v) {
      coupling_table_[v].set(
          [&](size_t k)
              HWY_ATTR { return hn::Load(d, &couplings_[v][k]) * hn::Load(d, &scales[k]); },
          [](size_t, auto) HWY_ATTR {});
    }
  }

  double add_chunk(int64_t first) {
    const int64_t rows = std::min<int64_t>(PottsLayout::chunk, variables_.depth() - first);
    const auto add_part = [&](int64_t part, int64_t r, Line& logits) HWY_ATTR {
      if (part == 0) {
        logits = base_logits_;
      } else if (&logits != partial_logits_ + r) {
        logits = partial_logits_[r];
      }
      add_lines(coupling_table_, coupling_units_, layout_.departures(first + r, part), logits);
    };
    for (int64_t part = 0; part + 1 < layout_.parts; ++part) {
      for (int64_t r = 0; r < rows; ++r) add_part(part, r, partial_logits_[r]);
    }
    const float unit = layout_.heaviest_row * lines_at_once / largest_sum;
    double value = 0;
    Line sum{};
    std::array<Line, block_rows> block;
    for (int64_t top = 0; top < rows; top += block_rows) {
      const int64_t count = std::min(block_rows, rows - top);
      for (int64_t r = 0; r < count; ++r) add_part(layout_.parts - 1, top + r, block[r]);
      for (int64_t r = 0; r < count; ++r) exponentiate(block[r]);
      for (int64_t r = 0; r < count; ++r) value += make_residuals(first + top + r, block[r]);
      for (int64_t r = 0; r < count; ++r)
        round_residuals(block[r], unit, residual_table_[top + r], sum);
    }
    residual_sum_.add(unit, sum);

    Line units;
    units.fill(unit);
    for (int64_t v = 0; v < variables_.size(); ++v)
      add_lines(residual_table_, units, layout_.holders(first / PottsLayout::chunk, v),
                derivatives_[v]);
    return value;
  }

  static HWY_INLINE void exponentiate(Line& logits) {
    const Tag d;
    const auto limit = hn::Set(d, logit_limit);
    for (size_t k = 0; k < width; k += hn::Lanes(d)) {
      const auto logit = hn::Clamp(hn::Load(d, &logits[k]), hn::Neg(limit), limit);
      hn::Store(cpu::HWY_NAMESPACE::bounded_exp(logit), d, &logits[k]);
    }
  }

  /// What rounding takes goes to the next row, or small chances and light rows would be lost.
  HWY_INLINE void round_residuals(const Line& residuals, float unit, WholeLine& result, Line& sum) {
    const Tag d;
    const auto scale = hn::Set(d, 1 / unit);
    const auto owed = [&](size_t k) HWY_ATTR {
      return hn::MulAdd(hn::Load(d, &residuals[k]), scale, hn::Load(d, &carried_[k]));
    };
    result.set(owed, [&](size_t k, auto rounded) HWY_ATTR {
      hn::Store(owed(k) - rounded, d, &carried_[k]);
      hn::Store(hn::Load(d, &sum[k]) + rounded, d, &sum[k]);
    });
  }

  /// Turns a row's exponentials into weight * (probability - one-hot), and returns its loss.
  HWY_INLINE double make_residuals(int64_t row, Line& line) const {
    const Tag d;
    const float weight = variables_.weight(row);
    Line scales{};
    std::array<int, width> observed;
    double likelihood = 1;
    for (int c = 0; c < columns_; ++c) {
      auto sum = hn::Zero(d);
      for (size_t k = 0; k < width; k += hn::Lanes(d)) {
        sum = hn::MulAdd(hn::Load(d, &line[k]), hn::Load(d, &masks_[c][k]), sum);
      }
      const float inverse = 1 / hn::ReduceSum(d, sum);
      scales.add(weight * inverse, masks_[c]);
      observed[c] = variables_.at(row, first_column_ + c) - slab_ * width;
      likelihood *= double{line[observed[c]]} * inverse;
    }
    for (size_t k = 0; k < width; k += hn::Lanes(d)) {
      hn::Store(hn::Mul(hn::Load(d, &line[k]), hn::Load(d, &scales[k])), d, &line[k]);
    }
    for (int c = 0; c < columns_; ++c) line[observed[c]] -= weight;
    return -weight * std::log(likelihood);
  }

  /// Infers the commonest variables' lines, and adds each coupling's effect through the fields.
  void finish_derivatives(float* field_gradient) {
    Line by_field = residual_sum_;
    by_field.add(1, field_pull_);
    for (int k = 0; k < width; ++k) field_gradient[k] = by_field[k] * field_scale(k);
    for (int64_t j = 0; j < variables_.length(); ++j) {
      const Column& column = variables_.column(j);
      Line remainder = residual_sum_;
      for (int v = column.begin; v < column.end; ++v) {
        remainder.add(-1, derivatives_[v]);
        derivatives_[v].add(-layout_.frequencies[v], by_field);
      }
      derivatives_[column.commonest].add(1, remainder);
    }
  }

  void scatter_derivatives(float* gradient, float* mirror) const {
    for (int64_t other = 0; other < layout_.slabs(); ++other) {
      const float* tile = derivatives_[other * width].data();
      if (other <= slab_) {
        std::copy_n(tile, PottsLayout::tile, gradient + PottsLayout::tile_offset(other, slab_));
      }
      if (other >= slab_) transpose_tile(tile, mirror + PottsLayout::tile_offset(slab_, other));
    }
  }

  const PottsLayout& layout_;
  const Variables& variables_;
  int64_t slab_;
  int first_column_;
  int columns_;
  Line* couplings_;
  /// These take the couplings' place, once those are in their table.
  Line* derivatives_;
  /// Of a chunk's rows, from all parts of the variables but the last.
  Line* partial_logits_;
  /// For each column, 1 at its variables.
  Line* masks_;
  WholeLine* coupling_table_;
  WholeLine* residual_table_;
  Line coupling_units_{};
  Line carried_{};
  Line base_logits_{};
  Line field_pull_{};
  Line residual_sum_{};
};

double run_slab(const PottsLayout& layout, const Deflation& deflation, int64_t slab,
                const float* point, float* gradient, float* mirror, float* scratch) {
  return SlabPass(layout, slab, scratch).run(deflation, point, gradient, mirror);
}

double join_halves(const PottsLayout& layout, const Deflation& deflation, int64_t slab,
                   const float* point, const float* mirror, float* gradient) {
  const Tag d;
  const auto stiffness = hn::Set(d, 2 * layout.penalty);
  double penalty = 0;
  for (int64_t other = 0; other <= slab; ++other) {
    const int64_t tile = PottsLayout::tile_offset(other, slab);
    alignas(64) std::array<float, PottsLayout::tile> deflated;
    deflation.apply(other, slab, point + tile, deflated.data());
    auto squares = hn::Zero(d);
    each_unit(layout, other, slab, [&](size_t at, auto units, auto shares) HWY_ATTR {
      const auto coupling = hn::Mul(hn::Load(d, &deflated[at]), units);
      const auto halves =
          hn::Add(hn::LoadU(d, gradient + tile + at), hn::Load(d, mirror + tile + at));
      const auto slope = hn::MulAdd(halves, shares, hn::Mul(stiffness, coupling));
      hn::StoreU(hn::Mul(slope, units), d, gradient + tile + at);
      squares = hn::MulAdd(coupling, coupling, squares);
    });
    penalty += layout.penalty * hn::ReduceSum(d, squares);
  }
  layout.clear_unused(slab, gradient + PottsLayout::tile_offset(slab, slab));
  return penalty;
}

}  // namespace
}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu::alignment {

HWY_EXPORT(run_slab);
HWY_EXPORT(join_halves);
HWY_EXPORT(scale_tile);

double evaluate_slab(const PottsLayout& layout, const Deflation& deflation, int64_t slab,
                     const float* point, float* gradient, float* mirror, float* scratch) {
  return HWY_DYNAMIC_DISPATCH(run_slab)(layout, deflation, slab, point, gradient, mirror, scratch);
}

double finish_slab(const PottsLayout& layout, const Deflation& deflation, int64_t slab,
                   const float* point, const float* mirror, float* gradient) {
  return HWY_DYNAMIC_DISPATCH(join_halves)(layout, deflation, slab, point, mirror, gradient);
}

void tile_couplings(const PottsLayout& layout, const Deflation& deflation, int64_t first,
                    int64_t second, const float* point, float* couplings) {
  HWY_DYNAMIC_DISPATCH(scale_tile)(layout, deflation, first, second, point, couplings);
}

}  // namespace contactnet::cpu::alignment
#endif
