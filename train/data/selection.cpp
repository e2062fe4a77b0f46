#include <contactnet/train/data/selection.hpp>

#include <algorithm>
#include <numeric>

namespace contactnet {

Selection whole_chain(int64_t length) {
  Selection residues(length);
  std::iota(residues.begin(), residues.end(), 0);
  return residues;
}

Tensor select_residues(const Tensor& tensor, const Selection& residues) {
  const int64_t length = tensor.dim(2);
  if (std::ssize(residues) == length && std::ranges::is_sorted(residues)) return tensor;
  const int64_t channels = tensor.dim(3);
  const Selection rows = tensor.dim(1) == length ? residues : Selection{0};
  Tensor selected =
      Tensor::zeros({tensor.dim(0), std::ssize(rows), std::ssize(residues), channels});
  float* target = selected.data();
  for (int64_t image = 0; image < tensor.dim(0); ++image) {
    for (const int64_t i : rows) {
      const float* row = tensor.data() + (image * tensor.dim(1) + i) * length * channels;
      for (const int64_t j : residues) target = std::copy_n(row + j * channels, channels, target);
    }
  }
  return selected;
}

}  // namespace contactnet
