// Optimiser steps, a part at a time.

#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>

namespace contactnet::cpu {
namespace {

Tensor part_of(const Tensor& flat, const WeightPart& part) {
  return flat.reshaped({flat.size()})
      .slice(part.offset, part.rows * part.columns)
      .reshaped({part.rows, part.columns});
}

}  // namespace

void CpuTraining::decay(std::span<const WeightPart> parts, float factor, const Tensor& weights) {
  for (const WeightPart& part : parts) {
    const Tensor own = part_of(weights, part);
    blend(0, own, factor, own);
  }
}

void CpuTraining::adam(std::span<const WeightPart> parts, const AdamStep& step,
                       const Tensor& gradient, const Tensor& weights, const Tensor& mean,
                       const Tensor& square) {
  for (const auto& [offset, rows, columns] : parts) {
    const float* gradients = gradient.data() + offset;
    float* values = weights.data() + offset;
    float* means = mean.data() + offset;
    float* squares = square.data() + offset;
    parallel_ranges(workers_.threads, rows * columns, [=](int, int64_t begin, int64_t end) {
#pragma omp simd
      for (int64_t at = begin; at < end; ++at) {
        adam_update(step, gradients[at], values[at], means[at], squares[at]);
      }
    });
  }
}

void CpuTraining::muon(std::span<const WeightPart> parts, const MuonStep& step,
                       const Tensor& gradient, const Tensor& weights, const Tensor& momentum) {
  const auto product = [&](const Matrices& left, const Matrices& right) {
    Tensor result = workers_.memory.empty({left.rows, right.columns});
    CpuProduct(workers_).multiply(left, right, Matrices::of(result), {});
    return result;
  };
  for (const WeightPart& part : parts) {
    const Tensor direction = part_of(gradient, part);
    blend(1, direction, step.momentum, part_of(momentum, part));
    blend(step.momentum, part_of(momentum, part), 1, direction);
    blend(0, direction, muon_normaliser(sum_of_squares(direction)), direction);
    const Matrices x = Matrices::of(direction);
    for (int turn = 0; turn < NewtonSchulz::steps; ++turn) {
      const Matrices gram = Matrices::of(product(x.transposed(), x));
      blend(NewtonSchulz::quintic, product(gram, gram), NewtonSchulz::cubic, gram.tensor);
      blend(1, product(x, gram), NewtonSchulz::linear, direction);
    }
    blend(-step.learning_rate * muon_step_size(part.rows, part.columns), direction, 1,
          part_of(weights, part));
  }
}

}  // namespace contactnet::cpu
