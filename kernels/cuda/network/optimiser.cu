// Optimiser steps over all of a network's weights at once. A launch takes a table of parts, and
// each row of its grid one part, so the launches do not grow with the network.

#include <algorithm>
#include <utility>
#include <vector>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>

namespace contactnet::cuda {
namespace {

/// A WeightPart, and where Muon keeps its two square matrices.
struct Part {
  int64_t offset;
  int64_t rows;
  int64_t columns;
  int64_t square_offset;
};

class PartTable {
 public:
  PartTable(Gpu& gpu, std::span<const WeightPart> parts) : gpu_(gpu) {
    for (const auto& [offset, rows, columns] : parts) {
      parts_.push_back({offset, rows, columns, squares_size_});
      squares_size_ += columns * columns;
    }
    table_ = gpu.upload(parts_);
  }

  int64_t squares_size() const { return squares_size_; }

  /// Runs kernel(parts, arguments...) with blocks_for(part) blocks, or more, for each part.
  template <typename Blocks, typename... Parameters, typename... Arguments>
  void launch(const Blocks& blocks_for, void (*kernel)(const Part*, Parameters...),
              const Arguments&... arguments) const {
    int64_t blocks = 0;
    for (const Part& part : parts_) blocks = std::max(blocks, blocks_for(part));
    if (blocks == 0) return;
    launch_grid(gpu_, dim3(blocks, parts_.size()), dim3(block_threads), kernel, table_.data<Part>(),
                arguments...);
  }

  /// For a kernel that loops over part_items.
  template <typename Kernel, typename... Arguments>
  void launch_elements(Kernel* kernel, const Arguments&... arguments) const {
    const int64_t most = divide_up(2 * full_grid(gpu_), std::max<int64_t>(parts_.size(), 1));
    launch(
        [&](const Part& p) { return std::min(divide_up(p.rows * p.columns, block_threads), most); },
        kernel, arguments...);
  }

 private:
  Gpu& gpu_;
  std::vector<Part> parts_;
  int64_t squares_size_ = 0;
  Tensor table_;
};

/// This thread's share of its block's part, as places in the flat array.
__device__ inline Strided part_items(const Part* parts) {
  const Part part = parts[blockIdx.y];
  const Strided items = thread_items(part.rows * part.columns);
  return {part.offset + items.first, items.step, part.offset + items.limit};
}

__global__ void decay_kernel(const Part* parts, float factor, float* weights) {
  for (const int64_t at : part_items(parts)) weights[at] *= factor;
}

__global__ void adam_kernel(const Part* parts, AdamStep step, const float* gradient, float* weights,
                            float* mean, float* square) {
  for (const int64_t at : part_items(parts)) {
    adam_update(step, gradient[at], weights[at], mean[at], square[at]);
  }
}

/// Turns the gradient into the direction, and adds up each part's squares.
__global__ void direction_kernel(const Part* parts, float kept, float* gradient, float* momentum,
                                 float* squares) {
  float sum = 0;
  for (const int64_t at : part_items(parts)) {
    momentum[at] = gradient[at] + kept * momentum[at];
    gradient[at] += kept * momentum[at];
    sum += gradient[at] * gradient[at];
  }
  add_from_all_threads(squares + blockIdx.y, sum);
}

__global__ void normalise_kernel(const Part* parts, const float* squares, float* direction) {
  const float factor = muon_normaliser(squares[blockIdx.y]);
  for (const int64_t at : part_items(parts)) direction[at] *= factor;
}

__global__ void descend_kernel(const Part* parts, float rate, const float* direction,
                               float* weights) {
  const float size = rate * muon_step_size(parts[blockIdx.y].rows, parts[blockIdx.y].columns);
  for (const int64_t at : part_items(parts)) weights[at] -= size * direction[at];
}

/// A flat array that holds a matrix for each part: of its shape, or square.
struct Operand {
  float* values;
  bool square;

  CONTACTNET_HOST_DEVICE int64_t rows(const Part& part) const {
    return square ? part.columns : part.rows;
  }
  __device__ float* at(const Part& part, int64_t row, int64_t column) const {
    const bool inside = row < rows(part) && column < part.columns;
    return inside
               ? values + (square ? part.square_offset : part.offset) + row * part.columns + column
               : nullptr;
  }
  __device__ float get(const Part& part, int64_t row, int64_t column) const {
    const float* entry = at(part, row, column);
    return entry == nullptr ? 0 : *entry;
  }
};

/// result = of_product * left * right + of_left * left; or left' * right, if `turned`.
struct PartProduct {
  Operand left;
  Operand right;
  Operand result;
  bool turned;
  float of_product;
  float of_left;
};

constexpr int side = warp_threads;

/// A block takes a tile of the result, and a thread four of its entries. The matrices are too small
/// for anything but latency to limit it.
__global__ void part_product_kernel(const Part* parts, PartProduct p) {
  __shared__ float left[side][side + 1];
  __shared__ float right[side][side];
  constexpr int entries = side / block_warps;
  const Part part = parts[blockIdx.y];
  const int64_t across = (part.columns + side - 1) / side;
  const int64_t top = blockIdx.x / across * side;
  const int64_t column = blockIdx.x % across * side + own_lane();
  if (top >= p.result.rows(part)) return;
  const int first_row = threadIdx.x / warp_threads * entries;
  float sums[entries] = {};
  for (int64_t start = 0; start < p.right.rows(part); start += side) {
    for (int row = first_row; row < first_row + entries; ++row) {
      if (p.turned) {
        left[own_lane()][row] = p.left.get(part, start + row, top + own_lane());
      } else {
        left[row][own_lane()] = p.left.get(part, top + row, start + own_lane());
      }
      right[row][own_lane()] = p.right.get(part, start + row, column);
    }
    __syncthreads();
    for (int k = 0; k < side; ++k) {
      for (int e = 0; e < entries; ++e) sums[e] += left[first_row + e][k] * right[k][own_lane()];
    }
    __syncthreads();
  }
  for (int e = 0; e < entries; ++e) {
    const int64_t row = top + first_row + e;
    if (float* entry = p.result.at(part, row, column)) {
      *entry = p.of_product * sums[e] + (p.turned ? 0 : p.of_left * p.left.get(part, row, column));
    }
  }
}

void multiply(const PartTable& table, const PartProduct& product) {
  const auto tiles = [&](const Part& part) {
    return divide_up(product.result.rows(part), side) * divide_up(part.columns, side);
  };
  table.launch(tiles, part_product_kernel, product);
}

}  // namespace

void GpuTraining::decay(std::span<const WeightPart> parts, float factor, const Tensor& weights) {
  PartTable(gpu_, parts).launch_elements(decay_kernel, factor, weights.data());
}

void GpuTraining::adam(std::span<const WeightPart> parts, const AdamStep& step,
                       const Tensor& gradient, const Tensor& weights, const Tensor& mean,
                       const Tensor& square) {
  PartTable(gpu_, parts)
      .launch_elements(adam_kernel, step, gradient.data(), weights.data(), mean.data(),
                       square.data());
}

void GpuTraining::muon(std::span<const WeightPart> parts, const MuonStep& step,
                       const Tensor& gradient, const Tensor& weights, const Tensor& momentum) {
  if (parts.empty()) return;
  const PartTable table(gpu_, parts);
  const Tensor squares = gpu_.memory().zeros({std::ssize(parts)});
  table.launch_elements(direction_kernel, step.momentum, gradient.data(), momentum.data(),
                        squares.data());
  table.launch_elements(normalise_kernel, squares.data(), gradient.data());

  const Tensor spare = gpu_.memory().empty(gradient.shape());
  const Tensor room = gpu_.memory().empty({2, table.squares_size()});
  const Operand gram{room.data(), true};
  const Operand polynomial{room.data() + table.squares_size(), true};
  Operand direction{gradient.data(), false};
  Operand next{spare.data(), false};
  for (int turn = 0; turn < NewtonSchulz::steps; ++turn) {
    multiply(table, {direction, direction, gram, true, 1, 0});
    multiply(table, {gram, gram, polynomial, false, NewtonSchulz::quintic, NewtonSchulz::cubic});
    multiply(table, {direction, polynomial, next, false, 1, NewtonSchulz::linear});
    std::swap(direction, next);
  }
  table.launch_elements(descend_kernel, step.learning_rate, direction.values, weights.data());
}

}  // namespace contactnet::cuda
