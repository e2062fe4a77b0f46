#pragma once

#include <cstdint>

#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/transformer.hpp>

namespace contactnet::cuda {

class GpuTransformer final : public Family<TransformerKernels> {
 public:
  using Family::Family;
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
};

}  // namespace contactnet::cuda
