// A <- P' A P for panel after panel of 16 reflections P = I - V T V', which is A -= V W' + W V'
// with W made from Y = A V. One sweep over the blocks applies a panel's update and sums the next
// panel's Y, so each block is fetched once for 1,024 vector multiply-adds. Limited by those, where
// a reduction to tridiagonal form is limited by memory.

#include <lapack.h>

#include <algorithm>
#include <array>

#include <contactnet/kernels/cpu/alignment/spectrum.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/alignment/band_reduction.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/alignment/block-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {
namespace {

/// Rows of blocks that go through the columns together, sharing what is fetched for each.
constexpr int strip_rows = 2;

struct alignas(64) Block : std::array<float, block_size> {};

/// What a row of blocks and a column of blocks need of the pending update.
struct Factors {
  /// [16, 32]: V and W.
  std::array<Block, 2> left;
  /// [32, 16]: W' over V'.
  std::array<Block, 2> right;
};

class BandReduction {
 public:
  BandReduction(const Workers& workers, const SquareMatrix& matrix)
      : workers_(workers),
        matrix_(matrix),
        blocks_(matrix.order / band),
        factor_storage_(workers.memory.zeros({blocks_, sizeof(Factors) / sizeof(float)})),
        panel_storage_(workers.memory.zeros({1 + workers.threads, blocks_, block_size})),
        factors_(static_cast<Factors*>(factor_storage_.data<void>())),
        reflections_(static_cast<Block*>(panel_storage_.data<void>())) {
    for (int i = 0; i < blocks_; ++i) {
      float* corner = block(i, i);
      for (int row = 1; row < band; ++row) {
        for (int k = 0; k < row; ++k) corner[row * stride() + k] = corner[k * stride() + row];
      }
    }
  }

  /// Finishes a row of blocks.
  void eliminate(int row, float* scales) {
    for (int j = row; j < blocks_; ++j) update(row, j);
    const int first = row + 1;
    if (first == blocks_) return;
    factorise_panel(row, scales);
    const int parts = std::clamp((blocks_ - first) / (4 * strip_rows), 1, workers_.threads);
    parallel_ranges(parts, parts,
                    [&](int part, int64_t, int64_t) HWY_ATTR { sweep(first, part, parts); });
    prepare_update(first, parts);
  }

 private:
  int64_t stride() const { return matrix_.stride; }
  float* block(int i, int j) const { return matrix_.row(i * band) + j * band; }
  /// One part's share of Y.
  Block* products(int64_t part) const { return reflections_ + (1 + part) * blocks_; }

  HWY_INLINE void update(int i, int j) const {
    multiply_block<Into::subtract, 2 * band>(plain(factors_[i].left[0].data(), 2 * band),
                                             factors_[j].right[0].data(), block(i, j), stride());
  }

  void factorise_panel(int row, float* scales) {
    const int height = matrix_.order - (row + 1) * band;
    float* panel = block(row, row + 1);
    int status = 0;
    LAPACK_sgeqr2(&height, &band, panel, &matrix_.stride, scales, triangle_.data(), &status);
    for (int j = row + 1; j < blocks_; ++j) {
      copy_block(turned(block(row, j), stride()), reflections_[j].data());
    }
    for (int k = 0; k < band; ++k) {
      float* line = &reflections_[row + 1][k * band];
      line[k] = 1;
      std::fill(line + k + 1, line + band, 0.0F);
    }
    Block gram{};
    for (int j = row + 1; j < blocks_; ++j) {
      multiply_block<Into::add>(turned(reflections_[j].data()), reflections_[j].data(),
                                gram.data());
    }
    triangle_ = {};
    for (int k = 0; k < band; ++k) {
      triangle_[k * band + k] = scales[k];
      for (int r = 0; r < k; ++r) {
        float sum = 0;
        for (int c = r; c < k; ++c) sum += triangle_[r * band + c] * gram[c * band + k];
        triangle_[r * band + k] = -scales[k] * sum;
      }
    }
  }

  /// Strips go to the parts back and forth, which evens out their lengths the same way every time.
  /// A strip keeps its part from one panel to the next, and so stays in that thread's cache.
  void sweep(int first, int64_t part, int parts) const {
    Block* sums = products(part);
    std::fill(sums + first, sums + blocks_, Block{});
    for (int strip = first / strip_rows; strip * strip_rows < blocks_; ++strip) {
      const int top = std::max(strip * strip_rows, first);
      const int end = (strip + 1) * strip_rows;
      const int turn = strip % (2 * parts);
      if (std::min(turn, 2 * parts - 1 - turn) != part) continue;
      for (int j = top; j < blocks_; ++j) {
        for (int i = top; i < std::min(end, j + 1); ++i) sweep_block(i, j, sums);
      }
    }
  }

  HWY_INLINE void sweep_block(int i, int j, Block* sums) const {
    const float* upcoming = block(i, std::min(j + 2, blocks_ - 1));
    for (int row = 0; row < band; ++row) hwy::Prefetch(upcoming + row * stride());
    update(i, j);
    // A dense copy spares the products sixteen row addresses.
    Block entries;
    copy_block(plain(block(i, j), stride()), entries.data());
    multiply_block<Into::add>(plain(entries.data()), reflections_[j].data(), sums[i].data());
    if (i == j) return;
    multiply_block<Into::add>(turned(entries.data()), reflections_[i].data(), sums[j].data());
  }

  /// W = Y T - V (T' V' Y T) / 2
  void prepare_update(int first, int parts) {
    Block* w = products(0);
    Block overlap{};
    for (int j = first; j < blocks_; ++j) {
      Block sum = w[j];
      for (int part = 1; part < parts; ++part) {
        for (int k = 0; k < block_size; ++k) sum[k] += products(part)[j][k];
      }
      multiply_block<Into::assign>(plain(sum.data()), triangle_.data(), w[j].data());
      multiply_block<Into::add>(turned(reflections_[j].data()), w[j].data(), overlap.data());
    }
    Block half;
    multiply_block<Into::assign>(turned(triangle_.data()), overlap.data(), half.data());
    for (float& entry : half) entry /= 2;
    for (int j = first; j < blocks_; ++j) {
      const float* v = reflections_[j].data();
      multiply_block<Into::subtract>(plain(v), half.data(), w[j].data());
      copy_block(plain(v), factors_[j].left[0].data(), 2 * band);
      copy_block(plain(w[j].data()), factors_[j].left[0].data() + band, 2 * band);
      copy_block(turned(w[j].data()), factors_[j].right[0].data());
      copy_block(turned(v), factors_[j].right[1].data());
    }
  }

  const Workers& workers_;
  const SquareMatrix& matrix_;
  int blocks_;
  Tensor factor_storage_;
  Tensor panel_storage_;
  Factors* factors_;
  /// V
  Block* reflections_;
  /// T
  Block triangle_{};
};

void reduce(const Workers& workers, const SquareMatrix& matrix, float* scales,
            const std::function<void(int)>& on_panel) {
  const BlasThreads single(1);
  BandReduction reduction(workers, matrix);
  for (int done = 0; done < matrix.order; done += band) {
    on_panel(done);
    reduction.eliminate(done / band, scales + done);
  }
}

}  // namespace
}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu::alignment {

HWY_EXPORT(reduce);

void reduce_to_band(const Workers& workers, const SquareMatrix& matrix, std::span<float> scales,
                    const std::function<void(int)>& on_panel) {
  HWY_DYNAMIC_DISPATCH(reduce)(workers, matrix, scales.data(), on_panel);
}

}  // namespace contactnet::cpu::alignment
#endif
