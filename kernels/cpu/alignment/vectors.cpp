// Sums of long vectors, a cached piece at a time so that each is read from memory once. The pieces
// do not depend on the number of threads, and so neither does the rounding.

#include <cblas.h>

#include <algorithm>
#include <array>

#include <contactnet/kernels/cpu/alignment/operations.hpp>

namespace contactnet::cpu::alignment {
namespace {

constexpr int64_t piece_size = 4096;
constexpr int64_t task_size = 32 * piece_size;

int64_t task_count(const Tensor& vector) {
  return divide_up(vector.size(), task_size);
}

/// Calls body(task, first element, count) for each piece.
template <typename Body>
void each_piece(const Workers& workers, const Tensor& vector, const Body& body) {
  const BlasThreads single(1);
  workers.each(task_count(vector), [&](int64_t task, int) {
    const int64_t end = std::min(vector.size(), (task + 1) * task_size);
    for (int64_t first = task * task_size; first < end; first += piece_size) {
      body(task, first, static_cast<int>(std::min(piece_size, end - first)));
    }
  });
}

}  // namespace

std::vector<double> dot_products(const Workers& workers, const Tensor& vector,
                                 std::span<const Tensor> others) {
  std::vector<double> parts(task_count(vector) * others.size());
  each_piece(workers, vector, [&](int64_t task, int64_t first, int count) {
    for (size_t k = 0; k < others.size(); ++k) {
      parts[task * others.size() + k] +=
          cblas_sdot(count, vector.data() + first, 1, others[k].data() + first, 1);
    }
  });
  std::vector<double> products(others.size());
  for (size_t part = 0; part < parts.size(); ++part) products[part % others.size()] += parts[part];
  return products;
}

void combine(const Workers& workers, std::span<const float> factors,
             std::span<const Tensor> vectors, const Tensor& result) {
  each_piece(workers, result, [&](int64_t, int64_t first, int count) {
    alignas(64) std::array<float, piece_size> sum{};
    for (size_t k = 0; k < vectors.size(); ++k) {
      cblas_saxpy(count, factors[k], vectors[k].data() + first, 1, sum.data(), 1);
    }
    std::copy_n(sum.data(), count, result.data() + first);
  });
}

}  // namespace contactnet::cpu::alignment
