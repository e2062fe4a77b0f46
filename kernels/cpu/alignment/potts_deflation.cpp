#include <contactnet/kernels/cpu/alignment/potts_deflation.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/alignment/potts_deflation.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

using alignment::Deflation;
constexpr int width = alignment::PottsLayout::slab;
constexpr int rank = Deflation::rank;

/// The strip stands for its transpose too.
void multiply_strip(const float* strip, int64_t second, const Deflation::Vectors& directions,
                    Deflation::Vectors& products) {
  alignas(64) float own[rank][width];
  alignas(64) float down[rank][width] = {};
  for (int k = 0; k < rank; ++k) std::copy_n(&directions[k][second * width], width, own[k]);
  for (int64_t row = 0; row < (second + 1) * width; ++row, strip += width) {
    for (int k = 0; k < rank; ++k) {
      const Vector factor = splat(directions[k][row]);
      Vector across = splat(0);
      for (int c = 0; c < width; c += lanes) {
        across = hn::MulAdd(load(strip + c), load(own[k] + c), across);
        store(hn::MulAdd(load(strip + c), factor, load(down[k] + c)), down[k] + c);
      }
      products[k][row] = hn::ReduceSum(Floats(), across);
    }
  }
  for (int k = 0; k < rank; ++k) {
    for (int c = 0; c < width; ++c) products[k][second * width + c] += down[k][c];
  }
}

void subtract_products(const Deflation::Vectors& directions, const Deflation::Vectors& removed,
                       int64_t first, int64_t second, const float* tile, float* result) {
  alignas(64) float across[2 * rank][width];
  for (int k = 0; k < rank; ++k) {
    std::copy_n(&removed[k][second * width], width, across[k]);
    std::copy_n(&directions[k][second * width], width, across[rank + k]);
  }
  for (int64_t row = first * width; row < (first + 1) * width; ++row) {
    Vector factors[2 * rank];
    for (int k = 0; k < rank; ++k) {
      factors[k] = splat(directions[k][row]);
      factors[rank + k] = splat(removed[k][row]);
    }
    for (int c = 0; c < width; c += lanes, tile += lanes, result += lanes) {
      Vector value = load(tile);
      for (int k = 0; k < 2 * rank; ++k)
        value = hn::NegMulAdd(factors[k], load(across[k] + c), value);
      store(value, result);
    }
  }
}

}  // namespace
}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(multiply_strip);
HWY_EXPORT(subtract_products);

namespace alignment {
namespace {

using Vectors = Deflation::Vectors;

Vectors zeros(int64_t size) {
  Vectors vectors;
  vectors.fill(std::vector<float>(size));
  return vectors;
}

float dot(const std::vector<float>& first, const std::vector<float>& second) {
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0F);
}

/// Takes from `vector` a share of its part along a direction of length 1.
void remove_along(const std::vector<float>& direction, float share, std::vector<float>& vector) {
  const float amount = share * dot(direction, vector);
  for (size_t v = 0; v < vector.size(); ++v) vector[v] -= amount * direction[v];
}

/// Multiplies by the covariance of the variables, each times its scale.
void multiply_by_covariance(const PottsLayout& layout, const std::vector<float>& scales,
                            Vectors& vectors) {
  using Entry = std::array<float, Deflation::rank>;
  const auto add = [](Entry& sum, float factor, const Entry term) {
    for (size_t k = 0; k < sum.size(); ++k) sum[k] += factor * term[k];
  };
  const Variables& variables = layout.variables;
  const auto commonest = [&](int64_t v) { return variables.column(variables[v].column).commonest; };
  std::vector<Entry> changes(variables.size());
  Entry unchanged{};
  for (int64_t v = 0; v < variables.size(); ++v) {
    if (variables[v].column < 0) continue;
    for (int k = 0; k < Deflation::rank; ++k)
      changes[v][k] = scales[v] * vectors[k][v] - scales[commonest(v)] * vectors[k][commonest(v)];
    add(unchanged, -layout.frequencies[v], changes[v]);
  }
  std::vector<Entry> sums(variables.size());
  for (int64_t row = 0; row < variables.depth(); ++row) {
    Entry score = unchanged;
    for (const int v : variables.departures(row)) add(score, 1, changes[v]);
    const auto share = static_cast<float>(variables.weight(row) / variables.total());
    for (const int v : variables.departures(row)) add(sums[v], share, score);
  }
  for (int64_t v = 0; v < variables.size(); ++v) {
    if (variables[v].column >= 0 && v != commonest(v)) add(sums[commonest(v)], -1, sums[v]);
  }
  for (int k = 0; k < Deflation::rank; ++k) {
    for (int64_t v = 0; v < variables.size(); ++v) vectors[k][v] = scales[v] * sums[v][k];
  }
}

/// Returns the lengths that the vectors had. One that depends on the others becomes zero.
std::array<float, Deflation::rank> make_orthonormal(Vectors& vectors) {
  constexpr float least_length = 1e-3F;
  std::array<float, Deflation::rank> lengths{};
  for (int k = 0; k < Deflation::rank; ++k) {
    for (int earlier = 0; earlier < k; ++earlier) remove_along(vectors[earlier], 1, vectors[k]);
    lengths[k] = std::sqrt(dot(vectors[k], vectors[k]));
    for (float& value : vectors[k]) value = lengths[k] < least_length ? 0 : value / lengths[k];
  }
  return lengths;
}

}  // namespace

Deflation::Deflation(const PottsLayout& layout)
    : layout_(layout),
      directions_(zeros(layout.variables.size())),
      damping_(directions_),
      removed_(directions_) {
  // Couplings are measured in units that depend on both variables. These suit a common partner.
  constexpr float partner_variance = 0.15F;
  // The share of a variable's variance that the fitted model leaves unexplained.
  constexpr float unexplained = 0.7F;
  constexpr int turns = 6;
  const int64_t size = layout.variables.size();
  const auto weight = static_cast<float>(layout.variables.total()) / layout.penalty;
  std::vector<float> scales(size);
  for (int64_t v = 0; v < size; ++v) {
    scales[v] = 1 / std::sqrt(1 + weight * partner_variance * layout.variances[v]);
    for (int k = 0; k < rank; ++k) directions_[k][v] = std::sin(static_cast<float>(v * v + k * v));
  }
  std::array<float, rank> eigenvalues{};
  for (int turn = 0; turn < turns; ++turn) {
    multiply_by_covariance(layout, scales, directions_);
    eigenvalues = make_orthonormal(directions_);
  }
  for (int k = 0; k < rank; ++k) {
    float variance = 0;
    for (int64_t v = 0; v < size; ++v)
      variance += directions_[k][v] * directions_[k][v] * layout.variances[v];
    const float spread = eigenvalues[k] * (1 + weight * partner_variance * variance);
    for (int64_t v = 0; v < size; ++v) {
      const float own = weight * layout.variances[v];
      const float curvature =
          (2 + own * (unexplained * spread + variance)) / (2 + 2 * own * variance);
      damping_[k][v] = 1 - 1 / std::sqrt(std::max(curvature, 1.0F));
    }
  }
  for (int64_t second = 0; second < layout.slabs(); ++second)
    parts_.push_back(zeros((second + 1) * PottsLayout::slab));
}

void Deflation::measure(int64_t second, const float* couplings) {
  HWY_DYNAMIC_DISPATCH(multiply_strip)(couplings + PottsLayout::tile_offset(0, second), second,
                                       directions_, parts_[second]);
}

void Deflation::settle() {
  for (int k = 0; k < rank; ++k) {
    std::ranges::fill(removed_[k], 0);
    for (const Vectors& part : parts_)
      std::ranges::transform(part[k], removed_[k], removed_[k].begin(), std::plus());
  }
  share_overlap();
  for (int k = 0; k < rank; ++k)
    std::ranges::transform(damping_[k], removed_[k], removed_[k].begin(), std::multiplies());
  share_overlap();
}

void Deflation::share_overlap() {
  for (std::vector<float>& vector : removed_) {
    for (const std::vector<float>& direction : directions_)
      remove_along(direction, 1 - 1 / std::numbers::sqrt2_v<float>, vector);
  }
}

void Deflation::apply(int64_t first, int64_t second, const float* tile, float* result) const {
  HWY_DYNAMIC_DISPATCH(subtract_products)(directions_, removed_, first, second, tile, result);
  if (first == second) layout_.clear_unused(second, result);
}

}  // namespace alignment
}  // namespace contactnet::cpu
#endif
