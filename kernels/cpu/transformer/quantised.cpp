// Turns rows by the fast Walsh-Hadamard transform, a block in registers, and rounds them. It takes
// about a fiftieth of the time of the product that follows.

#include <contactnet/kernels/cpu/transformer/quantised.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>
#include <contactnet/kernels/cpu/transformer/kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/transformer/quantised.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

using Integers = hn::RebindToSigned<Floats>;

/// Without them a row's mean would gather in one channel of each block.
constexpr std::array<float, hadamard_block> signs = [] {
  constexpr uint64_t bits[] = {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9};
  std::array<float, hadamard_block> values{};
  for (int k = 0; k < hadamard_block; ++k) values[k] = (bits[k / 64] >> k % 64 & 1) != 0 ? 1 : -1;
  return values;
}();

/// (a, b) becomes (a + b, a - b) for lanes `Distance` apart, and then for each greater distance.
template <int Distance>
HWY_INLINE Vector mix_lanes(Vector vector) {
  if constexpr (Distance >= lanes) {
    return vector;
  } else {
    const Integers tag;
    const auto lane = hn::Iota(tag, 0);
    const auto is_second = hn::RebindMask(Floats(), hn::TestBit(lane, hn::Set(tag, Distance)));
    const auto partner = hn::IndicesFromVec(Floats(), hn::Xor(lane, hn::Set(tag, Distance)));
    return mix_lanes<2 * Distance>(hn::MulAdd(vector,
                                              hn::IfThenElse(is_second, splat(-1), splat(1)),
                                              hn::TableLookupLanes(vector, partner)));
  }
}

/// Writes whole blocks, sqrt(hadamard_block) times too large. Returns the largest magnitude, or a
/// NaN if a value is not finite.
float turn_row(const float* row, int64_t width, float* turned) {
  constexpr int count = hadamard_block / lanes;
  Vector largest = splat(0);
  Vector zero_if_finite = splat(0);
  for (int64_t first = 0; first < width; first += hadamard_block) {
    Vector block[count];
    HWY_UNROLL(32)
    for (int v = 0; v < count; ++v) {
      const int64_t at = first + v * lanes;
      const Vector values = at < width ? load(row + at, width - at) : splat(0);
      block[v] = mix_lanes<1>(values * load(&signs[v * lanes]));
    }
    HWY_UNROLL(8)
    for (int distance = 1; distance < count; distance *= 2) {
      HWY_UNROLL(32)
      for (int v = 0; v < count; ++v) {
        if ((v & distance) != 0) continue;
        const Vector difference = block[v] - block[v + distance];
        block[v] += block[v + distance];
        block[v + distance] = difference;
      }
    }
    zero_if_finite = hn::MulAdd(block[0], splat(0), zero_if_finite);
    HWY_UNROLL(32)
    for (int v = 0; v < count; ++v) {
      largest = hn::Max(largest, hn::Abs(block[v]));
      store(block[v], turned + first + v * lanes);
    }
  }
  return hn::ReduceMax(Floats(), largest) + hn::ReduceSum(Floats(), zero_if_finite);
}

/// The most that the weights of one sign come to in a group of four. Reads five values too many.
float largest_group(const float* weights, int64_t depth) {
  const Integers tag;
  Vector largest = splat(0);
  for (int64_t k = 0; k < depth; k += lanes) {
    Vector sum = splat(0);
    Vector magnitude = splat(0);
    for (const int member : {0, 1, 4, 5}) {
      sum += load(weights + k + member);
      magnitude += hn::Abs(load(weights + k + member));
    }
    const auto starts_group = hn::And(hn::Iota(tag, k), hn::Set(tag, 5)) == hn::Zero(tag);
    largest = hn::Max(largest, hn::IfThenElseZero(hn::RebindMask(Floats(), starts_group),
                                                  magnitude + hn::Abs(sum)));
  }
  return hn::ReduceMax(Floats(), largest) / 2;
}

/// Stores round(value / unit) + zero, and returns the sum of what it stored.
template <typename Byte>
int32_t round_row(const float* values, int64_t depth, float unit, int zero, Byte* bytes) {
  const Integers tag;
  const hn::Rebind<Byte, Floats> byte_tag;
  const Vector factor = splat(unit > 1e-30F ? 1 / unit : 0);
  auto sum = hn::Zero(tag);
  for (int64_t k = 0; k < depth; k += lanes) {
    const auto whole = hn::NearestInt(load(values + k) * factor) + hn::Set(tag, zero);
    hn::StoreU(hn::DemoteTo(byte_tag, whole), byte_tag, bytes + k);
    sum += whole;
  }
  return hn::ReduceSum(tag, sum);
}

}  // namespace

/// `scratch` has room for twice the depth.
void pack_output(const Tensor& matrix, int64_t column, const Tensor& packed, float* scratch) {
  // 127 times this, and 2 more for rounding, fits 16 bits.
  constexpr float most_in_group = 256;
  const int64_t inputs = matrix.dim(1);
  const PackedLayout layout(matrix.dim(0), inputs);
  const float largest = turn_row(matrix.data() + column * inputs, inputs, scratch);
  std::fill_n(scratch + layout.depth, 8, 0.0F);
  const float unit = std::max(largest / 127, largest_group(scratch, layout.depth) / most_in_group);
  auto* bytes = reinterpret_cast<int8_t*>(scratch + layout.depth);
  layout.scales(packed)[column] = unit / hadamard_block;
  layout.sums(packed)[column] = round_row(scratch, layout.depth, unit, 0, bytes);
  int8_t* weights = layout.weights(packed, column);
  for (int64_t k = 0; k < layout.depth; k += 4) {
    std::memcpy(weights + k * PackedLayout::strip, bytes + k, 4);
  }
}

float quantise_row(const float* row, int64_t width, int zero, uint8_t* bytes, float* scratch) {
  const float unit = turn_row(row, width, scratch) / static_cast<float>(zero - 1);
  round_row(scratch, round_up(width, hadamard_block), unit, zero, bytes);
  return unit;
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(pack_output);
HWY_EXPORT(quantise_row);

Tensor CpuTransformer::compress(const Tensor& matrix) {
  const int64_t outputs = matrix.dim(0);
  const PackedLayout layout(outputs, matrix.dim(1));
  Tensor packed = workers_.memory.zeros({layout.bytes()}, DType::uint8);
  const Tensor scratch = workers_.memory.empty_like(workers_.scratch(2 * layout.depth));
  parallel_ranges(workers_.threads, outputs, [&](int part, int64_t begin, int64_t end) {
    float* own = scratch.slice(part, 1).data();
    for (int64_t column = begin; column < end; ++column) {
      HWY_DYNAMIC_DISPATCH(pack_output)(matrix, column, packed, own);
    }
  });
  return packed;
}

namespace {

/// Rows take an odd number of cache lines, so that those of a tile fall in different cache sets.
TensorSpec row_bytes(int64_t rows, int64_t width) {
  return {{round_up(rows, 2), round_up(width, hadamard_block) + 64}, DType::uint8};
}

}  // namespace

int64_t CpuTransformer::linear_workspace(int64_t rows, int64_t inputs) {
  return Workspace::bytes_for(row_bytes(rows, inputs)) + Workspace::bytes_for({{rows, 1}}) +
         Workspace::bytes_for(workers_.scratch(round_up(inputs, hadamard_block)));
}

QuantisedRows quantise_rows(const Workers& workers, const Tensor& input, int bits,
                            Workspace workspace) {
  const int64_t rows = pixel_count(input);
  const int64_t width = input.dim(-1);
  QuantisedRows result{.bytes = workspace.take(row_bytes(rows, width)),
                       .scales = workspace.take({{rows, 1}}),
                       .zero = 1 << (bits - 1)};
  const int64_t stride = result.bytes.dim(1);
  std::fill_n(result.bytes.data<uint8_t>() + rows * stride, rows % 2 * stride, 0);
  const Tensor scratch = workspace.take(workers.scratch(round_up(width, hadamard_block)));
  parallel_ranges(workers.threads, rows, [&](int part, int64_t begin, int64_t end) {
    float* own = scratch.slice(part, 1).data();
    for (int64_t row = begin; row < end; ++row) {
      result.scales.data()[row] =
          HWY_DYNAMIC_DISPATCH(quantise_row)(input.data() + row * width, width, result.zero,
                                             result.bytes.data<uint8_t>() + row * stride, own);
    }
  });
  return result;
}

}  // namespace contactnet::cpu

int64_t contactnet::packed_matrix_bytes(int64_t outputs, int64_t inputs) {
  return cpu::PackedLayout(outputs, inputs).bytes();
}
#endif
