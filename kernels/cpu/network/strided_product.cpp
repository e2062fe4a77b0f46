// Products of any size and strides. A panel of the right operand is copied to fit the first-level
// cache, and the left is read where it lies. The limit is the rate of fused multiply-adds.

#include <cblas.h>

#include <algorithm>

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/network/product.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/strided_product.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t panel_columns = 64;
constexpr int64_t panel_depth = 128;
constexpr int64_t block_rows = 24;
constexpr int64_t task_rows = 10 * block_rows;

/// Part of one matrix of a batch.
struct Window {
  float* start;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;

  static Window of(const Matrices& matrices) {
    return {matrices.tensor.data() + matrices.offset, matrices.rows, matrices.columns,
            matrices.row_stride, matrices.column_stride};
  }
  Window moved(int64_t distance) const {
    return {start + distance, rows, columns, row_stride, column_stride};
  }
  Window rows_from(int64_t first, int64_t most) const {
    return {start + first * row_stride, std::min(most, rows - first), columns, row_stride,
            column_stride};
  }
  Window columns_from(int64_t first, int64_t most) const {
    return {start + first * column_stride, rows, std::min(most, columns - first), row_stride,
            column_stride};
  }
};

/// To [rows, padded(columns)], with zeros for padding.
void pack(const Window& right, float* panel) {
  const int64_t width = padded(right.columns);
  if (width != right.columns) std::fill_n(panel, right.rows * width, 0.0F);
  if (right.column_stride != 1) {
    return cblas_somatcopy(CblasRowMajor, CblasTrans, static_cast<int>(right.columns),
                           static_cast<int>(right.rows), 1, right.start,
                           static_cast<int>(right.column_stride), panel, static_cast<int>(width));
  }
  const float* row = right.start;
  for (int64_t remaining = right.rows; remaining > 0;
       --remaining, row += right.row_stride, panel += width) {
    for (int64_t c = 0; c < right.columns; c += lanes)
      store(load(row + c, right.columns - c), panel + c);
  }
}

void unpack(const float* sums, ProductFactors factors, Window result) {
  for (int64_t row = 0; row < result.rows; ++row, sums += padded(result.columns)) {
    float* target = result.start + row * result.row_stride;
    for (int64_t c = 0; c < result.columns; c += lanes) {
      const int64_t left = result.columns - c;
      Vector value = load(sums + c) * splat(factors.product);
      if (factors.kept != 0) value = hn::MulAdd(load(target + c, left), splat(factors.kept), value);
      store(value, target + c, left);
    }
  }
}

/// For at most panel_columns.
void multiply_strip(const Window& left, const Window& right, const Window& result,
                    ProductFactors factors) {
  alignas(64) float panel[panel_depth * panel_columns];
  alignas(64) float sums[block_rows * panel_columns];
  const int64_t depth = divide_up(right.rows, divide_up(right.rows, panel_depth));
  for (int64_t first = 0; first < right.rows; first += depth, factors.kept = 1) {
    const Window part = right.rows_from(first, depth);
    const bool ready = part.column_stride == 1 && part.row_stride == part.columns &&
                       part.columns == padded(part.columns);
    if (!ready) pack(part, panel);
    for (int64_t row = 0; row < result.rows; row += block_rows) {
      const Window block = left.rows_from(row, block_rows).columns_from(first, depth);
      multiply_in_cache({.left = block.start,
                         .left_row_stride = block.row_stride,
                         .left_depth_stride = block.column_stride,
                         .right = ready ? part.start : panel,
                         .result = sums,
                         .rows = block.rows,
                         .depth = block.columns,
                         .columns = padded(result.columns)});
      unpack(sums, factors, result.rows_from(row, block_rows));
    }
  }
}

}  // namespace

void multiply_strided(int threads, const Matrices& left, const Matrices& right,
                      const Matrices& result, ProductFactors factors) {
  const Window a = Window::of(left);
  const Window b = Window::of(right);
  const Window c = Window::of(result);
  const int64_t across = divide_up(result.columns, panel_columns);
  const int64_t width = padded(divide_up(result.columns, across));
  const int64_t strips = across * divide_up(result.rows, task_rows);
  parallel_tasks(threads, result.count * strips, [&](int, int64_t task) {
    const int64_t index = task / strips;
    const int64_t row = task % strips / across * task_rows;
    const int64_t column = task % across * width;
    multiply_strip(
        a.moved(index * left.batch_stride).rows_from(row, task_rows),
        b.moved(index * right.batch_stride).columns_from(column, width),
        c.moved(index * result.batch_stride).rows_from(row, task_rows).columns_from(column, width),
        factors);
  });
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(multiply_strided);

void CpuProduct::multiply(const Matrices& left, const Matrices& right, const Matrices& result,
                          ProductFactors factors) {
  HWY_DYNAMIC_DISPATCH(multiply_strided)(workers_.threads, left, right, result, factors);
}

}  // namespace contactnet::cpu
#endif
