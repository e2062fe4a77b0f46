// output = activation(input matrix' + bias + shortcut), with bytes multiplied into 32-bit sums. A
// tile of sums stays in registers over the whole depth, while the next panel of weights is fetched
// from memory. The limit is the rate of integer multiplications: 64 an instruction with VNNI.
// Other x86 CPUs multiply pairs into 16 bits, so there the input has 7 bits.

#include <algorithm>
#include <cstring>
#include <utility>

#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/transformer/kernels.hpp>
#include <contactnet/kernels/cpu/transformer/quantised.hpp>

#define CONTACTNET_COUNTS_BITS
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/transformer/packed_product.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/activations-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

using Integers = hn::RebindToSigned<Floats>;
using Sums = hn::Vec<Integers>;
using Weights = hn::Repartition<int8_t, Floats>;

constexpr bool through_16_bits = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3_DL;
/// Groups of four inputs that one step takes.
constexpr int quads = through_16_bits ? 2 : 1;
constexpr int tile_rows = through_16_bits ? 4 : 6;
constexpr int tile_vectors = HWY_REGISTERS >= 32 ? 4 : 2;
constexpr int64_t tile_columns = tile_vectors * lanes;
constexpr int64_t strip = PackedLayout::strip;

HWY_INLINE auto broadcast_quad(const uint8_t* bytes) {
  int32_t quad = 0;
  std::memcpy(&quad, bytes, sizeof quad);
  return hn::BitCast(hn::RebindToUnsigned<Weights>(), hn::Set(Integers(), quad));
}

template <typename Inputs, typename Factors>
HWY_INLINE Sums add_products(const Inputs (&inputs)[quads], const Factors (&weights)[quads],
                             Sums sums) {
  if constexpr (through_16_bits) {
    const hn::Repartition<int16_t, Floats> tag;
    const auto pairs = hn::SatWidenMulPairwiseAdd(tag, inputs[0], weights[0]) +
                       hn::SatWidenMulPairwiseAdd(tag, inputs[quads - 1], weights[quads - 1]);
    return sums + hn::WidenMulPairwiseAdd(Integers(), pairs, hn::Set(tag, 1));
  } else {
    return hn::SumOfMulQuadAccumulate(Integers(), inputs[0], weights[0], sums);
  }
}

/// Without this GCC keeps each sum twice, once for each type that the intrinsics cast it to, and
/// runs out of registers.
HWY_INLINE void keep_in_register([[maybe_unused]] Sums& sums) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(sums.raw));
#endif
}

struct Operands {
  const uint8_t* rows;
  int64_t row_stride;
  const int8_t* weights;
  int64_t depth;
  /// Fetched a stride further at each step.
  const int8_t* upcoming;
  int64_t upcoming_stride;
};

template <int Rows>
HWY_NOINLINE void multiply_tile(Operands& operands, int32_t* result) {
  const uint8_t* rows = operands.rows;
  const int8_t* weights = operands.weights;
  const int8_t* upcoming = operands.upcoming;
  const int64_t row_stride = operands.row_stride;
  const int64_t depth = operands.depth;
  const int64_t upcoming_stride = operands.upcoming_stride;
  const uint8_t* end = rows + depth;

  Sums sums[Rows][tile_vectors];
  HWY_UNROLL(8)
  for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < tile_vectors; ++v) sums[r][v] = hn::Zero(Integers());
  }
  do {
    hn::Vec<Weights> factors[tile_vectors][quads];
    HWY_UNROLL(4)
    for (int v = 0; v < tile_vectors; ++v) {
      const int8_t* first = weights + v * lanes / strip * strip * depth + v * lanes % strip * 4;
      for (int q = 0; q < quads; ++q) factors[v][q] = hn::LoadU(Weights(), first + q * 4 * strip);
    }
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += upcoming_stride;
    HWY_UNROLL(8)
    for (int r = 0; r < Rows; ++r) {
      decltype(broadcast_quad(rows)) inputs[quads];
      for (int q = 0; q < quads; ++q) inputs[q] = broadcast_quad(rows + r * row_stride + 4 * q);
      HWY_UNROLL(4)
      for (int v = 0; v < tile_vectors; ++v) {
        sums[r][v] = add_products(inputs, factors[v], sums[r][v]);
        keep_in_register(sums[r][v]);
      }
    }
    rows += 4 * quads;
    weights += 4 * quads * strip;
  } while (rows != end);
  HWY_UNROLL(8)
  for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < tile_vectors; ++v) {
      hn::StoreU(sums[r][v], Integers(), result + r * tile_columns + v * lanes);
    }
  }
  operands.upcoming = upcoming;
}

/// Scales tiles of sums, applies the epilogue, and stores them.
struct TileWriter {
  const float* row_scales;
  const float* column_scales;
  const int32_t* column_sums;
  int zero;
  const float* bias;
  const float* shortcut;
  float* output;
  int64_t width;

  void fetch(int64_t row, int64_t rows, int64_t column) const {
    for (int64_t at = row * width + column; rows > 0; --rows, at += width) {
      for (int64_t c = 0; c < tile_columns; c += channel_block) {
        __builtin_prefetch(output + at + c, 1, 2);
        if (shortcut != nullptr) __builtin_prefetch(shortcut + at + c, 0, 2);
      }
    }
  }

  template <Activation Kind>
  void write(const int32_t* sums, int64_t row, int64_t rows, int64_t column) const {
    const Integers tag;
    for (int64_t c = column; c < std::min(column + tile_columns, width); c += lanes) {
      const int64_t left = width - c;
      const Sums excess = hn::LoadU(tag, column_sums + c) * hn::Set(tag, zero);
      const Vector scale = load(column_scales + c);
      const Vector offset = load(bias + c, left);
      for (int64_t r = 0; r < rows; ++r) {
        const int64_t at = (row + r) * width + c;
        const Sums sum = hn::LoadU(tag, sums + r * tile_columns + c - column) - excess;
        Vector value =
            hn::MulAdd(hn::ConvertTo(Floats(), sum), scale * splat(row_scales[row + r]), offset);
        if (shortcut != nullptr) value += load(shortcut + at, left);
        store(activate<Kind>(value), output + at, left);
      }
    }
  }
};

}  // namespace

int input_bits() {
  return through_16_bits ? 7 : 8;
}

/// Rows `begin` (even) to `end` of one panel.
void multiply_panel(const QuantisedRows& input, const PackedLayout& layout,
                    const LinearTerms& terms, const Tensor& output, int64_t first_column,
                    int64_t begin, int64_t end) {
  constexpr int64_t panel = PackedLayout::panel;
  const TileWriter writer{.row_scales = input.scales.data(),
                          .column_scales = layout.scales(terms.matrix),
                          .column_sums = layout.sums(terms.matrix),
                          .zero = input.zero,
                          .bias = terms.bias.data(),
                          .shortcut = terms.shortcut.data(),
                          .output = output.data(),
                          .width = output.dim(-1)};
  const int64_t tiles = divide_up(end - begin, tile_rows) * (panel / tile_columns);
  const bool is_last = first_column + panel == layout.columns;
  Operands operands{
      .row_stride = input.bytes.dim(1),
      .depth = layout.depth,
      .upcoming = layout.weights(terms.matrix, is_last ? first_column : first_column + panel),
      .upcoming_stride = std::min<int64_t>(divide_up(panel * 4 * quads, tiles), 64)};
  HWY_ALIGN int32_t sums[tile_rows * tile_columns];
  for (int64_t column = first_column; column < first_column + panel; column += tile_columns) {
    operands.weights = layout.weights(terms.matrix, column);
    for (int64_t row = begin; row < end;) {
      const bool is_whole = end - row >= tile_rows - 1;
      const int64_t rows = std::min<int64_t>(is_whole ? tile_rows : 2, end - row);
      operands.rows = input.bytes.data<uint8_t>() + row * operands.row_stride;
      writer.fetch(row, rows, column);
      (is_whole ? multiply_tile<tile_rows> : multiply_tile<2>)(operands, sums);
      with_activation(terms.activation, [&]<Activation Kind>() HWY_ATTR {
        writer.write<Kind>(sums, row, rows, column);
      });
      row += rows;
    }
  }
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(input_bits);
HWY_EXPORT(multiply_panel);

void CpuTransformer::multiply_packed(const Tensor& input, const LinearTerms& terms,
                                     const Tensor& output, Workspace workspace) {
  const PackedLayout layout(output.dim(-1), input.dim(-1));
  const QuantisedRows quantised =
      quantise_rows(workers_, input, HWY_DYNAMIC_DISPATCH(input_bits)(), std::move(workspace));
  // Rows are shared out too only when there are too few panels for the threads.
  constexpr int64_t whole_tiles = 12;
  const int64_t rows = pixel_count(input);
  const int64_t panels = layout.columns / PackedLayout::panel;
  const int64_t band =
      round_up(divide_up(rows, divide_up(4 * workers_.threads, panels)), whole_tiles);
  parallel_pieces(workers_.threads, divide_up(rows, band) * panels, 1,
                  [&](int, int64_t task, int64_t) {
                    const int64_t begin = task / panels * band;
                    HWY_DYNAMIC_DISPATCH(multiply_panel)(quantised, layout, terms, output,
                                                         task % panels * PackedLayout::panel, begin,
                                                         std::min(begin + band, rows));
                  });
}

}  // namespace contactnet::cpu
#endif
