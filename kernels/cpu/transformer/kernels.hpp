#pragma once

#include <algorithm>
#include <cstdint>

#include <contactnet/kernels/cpu/workers.hpp>
#include <contactnet/kernels/transformer.hpp>

namespace contactnet::cpu {

class CpuTransformer final : public TransformerKernels {
 public:
  explicit CpuTransformer(const Workers& workers) : workers_(workers) {}

  void embed(const Tensor& tokens, const Tensor& table, const Tensor& output) override;
  void normalise_rows(const Tensor& input, const Tensor& gain, const Tensor& offset, float epsilon,
                      const Tensor& output) override;
  Tensor compress(const Tensor& matrix) override;
  int64_t linear_workspace(int64_t rows, int64_t inputs) override;
  void linear(const Tensor& input, const LinearTerms& terms, const Tensor& output,
              Workspace workspace) override;
  int64_t attention_workspace(const AttentionSize& size) override;
  void attend(const AttentionInputs& inputs, const AttentionOutputs& outputs,
              Workspace workspace) override;
  int64_t correction_workspace(int64_t tokens, int64_t maps, int64_t features) override;
  void correct_pairs(const Tensor& pairs, const Tensor& totals, const Tensor& projection,
                     const Tensor& output, Workspace workspace) override;

 private:
  void multiply_packed(const Tensor& input, const LinearTerms& terms, const Tensor& output,
                       Workspace workspace);

  Workers workers_;
};

/// A copy with zeros up to padded(columns), as multiply_in_cache wants its right side.
inline Tensor padded_rows(const Tensor& matrix, Workspace& workspace) {
  const int64_t columns = matrix.dim(1);
  Tensor result = workspace.take({{matrix.dim(0), padded(columns)}});
  std::fill_n(result.data(), result.size(), 0.0F);
  for (int64_t row = 0; row < matrix.dim(0); ++row) {
    std::copy_n(matrix.data() + row * columns, columns, result.data() + row * padded(columns));
  }
  return result;
}

}  // namespace contactnet::cpu
