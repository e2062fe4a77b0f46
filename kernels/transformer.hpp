#pragma once

#include <cstdint>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/elementwise.hpp>
#include <contactnet/kernels/workspace.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Names the layout of what TransformerKernels::compress gives on a CPU, for those who store it.
inline constexpr int packed_matrix_version = 1;
/// Its size.
int64_t packed_matrix_bytes(int64_t outputs, int64_t inputs);

/// activation(input matrix' + bias + shortcut).
struct LinearTerms {
  /// Float32 [outputs, inputs], or what compress() made of that.
  Tensor matrix;
  Tensor bias;
  /// Shaped like the result, or absent.
  Tensor shortcut;
  Activation activation = Activation::identity;
};

/// One sequence of T tokens, with H heads of an even width W.
struct AttentionInputs {
  /// Each [T, H W].
  Tensor queries;
  Tensor keys;
  Tensor values;
  /// [T, W]: the cosines of a token's W / 2 angles, then their sines. Angle c turns channels c and
  /// c + W / 2 of each head's query and key.
  Tensor rotation;
  /// [T]: 1 for the tokens that `totals` covers, otherwise 0.
  Tensor counted;
  /// [H, K].
  Tensor projection;
  /// [T, T, K], or absent for zeros.
  Tensor earlier_pairs;
};

/// A head's map holds the share of its attention that each token gives to each other. A device
/// puts the givers along either axis.
struct AttentionOutputs {
  /// [T, H W].
  Tensor attended;
  /// [T, T, K]: earlier_pairs, plus the maps times the projection.
  Tensor pairs;
  /// [T, H]: the sum of a token's row and of its column in each map, among the counted tokens.
  Tensor totals;
};

struct AttentionSize {
  int64_t tokens = 0;
  int64_t heads = 0;
  int64_t head_width = 0;
  int64_t features = 0;
};

inline AttentionSize attention_size(const AttentionInputs& inputs) {
  return {inputs.counted.size(), inputs.projection.dim(0), inputs.rotation.dim(-1),
          inputs.projection.dim(1)};
}

/// A frozen transformer's operations. Tensors are float32 unless stated.
class TransformerKernels {
 public:
  virtual ~TransformerKernels() = default;

  /// Row t of the output is the row of `table` that tokens[t] numbers; NaN if there is none.
  virtual void embed(const Tensor& tokens, const Tensor& table, const Tensor& output) = 0;
  /// Brings each row to mean 0 and variance 1, then applies the gain and the offset.
  virtual void normalise_rows(const Tensor& input, const Tensor& gain, const Tensor& offset,
                              float epsilon, const Tensor& output) = 0;

  /// An [outputs, inputs] matrix in the form that this device multiplies fastest: packed bytes on a
  /// CPU, float16 on a GPU. Inputs are then rounded likewise.
  virtual Tensor compress(const Tensor& matrix) = 0;
  /// For a compressed matrix; a float32 one needs none.
  virtual int64_t linear_workspace(int64_t rows, int64_t inputs) = 0;
  virtual void linear(const Tensor& input, const LinearTerms& terms, const Tensor& output,
                      Workspace workspace) = 0;

  virtual int64_t attention_workspace(const AttentionSize& size) = 0;
  virtual void attend(const AttentionInputs& inputs, const AttentionOutputs& outputs,
                      Workspace workspace) = 0;

  virtual int64_t correction_workspace(int64_t tokens, int64_t maps, int64_t features) = 0;
  /// Makes projected maps symmetric, and applies each map's average-product correction. With
  /// `totals` [T, M] and `projection` [M, K]: output(i, j, k) = pairs(i, j, k) + pairs(j, i, k) -
  /// the sum over m of projection(m, k) totals(i, m) totals(j, m) / (sum of column m of totals).
  virtual void correct_pairs(const Tensor& pairs, const Tensor& totals, const Tensor& projection,
                             const Tensor& output, Workspace workspace) = 0;
};

}  // namespace contactnet
