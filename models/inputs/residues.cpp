#include <contactnet/models/inputs/residues.hpp>

#include <algorithm>
#include <numeric>

namespace contactnet {

Residues whole_chain(int64_t length) {
  Residues residues(length);
  std::iota(residues.begin(), residues.end(), 0);
  return residues;
}

Tensor select_residues(const Tensor& tensor, const Residues& residues) {
  const int64_t length = tensor.dim(2);
  if (std::ssize(residues) == length && std::ranges::is_sorted(residues)) return tensor;
  const int64_t pixel = tensor.dim(3) * size_of(tensor.type());
  const Residues rows = tensor.dim(1) == length ? residues : Residues{0};
  Tensor selected = Tensor::zeros(
      {tensor.dim(0), std::ssize(rows), std::ssize(residues), tensor.dim(3)}, tensor.type());
  const auto* source = tensor.data<std::byte>();
  auto* target = selected.data<std::byte>();
  for (int64_t image = 0; image < tensor.dim(0); ++image) {
    for (const int64_t i : rows) {
      const std::byte* row = source + (image * tensor.dim(1) + i) * length * pixel;
      for (const int64_t j : residues) target = std::copy_n(row + j * pixel, pixel, target);
    }
  }
  return selected;
}

Tensor select_from_matrix(const Tensor& matrix, const Residues& residues) {
  return select_residues(matrix.reshaped({1, matrix.dim(0), matrix.dim(0), 1}), residues)
      .reshaped({std::ssize(residues), std::ssize(residues)});
}

}  // namespace contactnet
