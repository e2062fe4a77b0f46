#include <contactnet/train/data/cached_features.hpp>

#include <algorithm>
#include <vector>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>
#include <contactnet/models/networks/properties.hpp>

namespace contactnet {
namespace {

// The matrix is symmetric, so only the blocks with j >= i are stored, row by row.
int64_t block_index(int64_t i, int64_t j, int64_t length) {
  return i * length - i * (i + 1) / 2 + j;
}

NamedTensors compute_couplings(const Context& context, const Chain& chain) {
  const Alignment alignment = reread_alignment(chain);
  AlignmentFeatures features(context, alignment);
  return {{"plmdca", features.couplings(CouplingMethod::plmdca)},
          {"mfdca", features.couplings(CouplingMethod::mfdca)},
          {"mi", features.couplings(CouplingMethod::mi)},
          {"mi_apc", features.couplings(CouplingMethod::mi_apc)},
          {"potential", features.potential()}};
}

NamedTensors compute_profile(const Context& context, const Chain& chain) {
  const Alignment alignment = reread_alignment(chain);
  AlignmentFeatures features(context, alignment);
  return {{"pssm", features.pssm()},
          {"profile", profile_input(alignment, features)},
          {"neff", Tensor::filled({1}, static_cast<float>(features.neff()))}};
}

NamedTensors compute_precision(const Context& context, const Chain& chain) {
  const Alignment alignment = reread_alignment(chain);
  const int64_t length = alignment.length();
  const Tensor precision = AlignmentFeatures(context, alignment).precision();
  const Tensor halves = context.network()
                            .convert(precision, DType::float16)
                            .reshaped({length * length, precision_channels});
  const Tensor blocks =
      Tensor::zeros({length * (length + 1) / 2, precision_channels}, DType::float16);
  for (int64_t i = 0; i < length; ++i) {
    context.memory().copy(halves.slice(i * length + i, length - i),
                          blocks.slice(block_index(i, i, length), length - i));
  }
  return {{"blocks", blocks},
          {"norms", precision_norms(context, precision)},
          {"diagonal", precision_diagonal(context, precision)}};
}

void transpose_block(const uint16_t* block, uint16_t* transposed) {
  for (int a = 0; a < state_count; ++a) {
#pragma GCC unroll 21
    for (int b = 0; b < state_count; ++b)
      transposed[a * state_count + b] = block[b * state_count + a];
  }
}

}  // namespace

CachedFeature cached_couplings() {
  return {"couplings-1", compute_couplings};
}

CachedFeature cached_profile() {
  return {"profile-1", compute_profile};
}

CachedFeature cached_precision() {
  return {"precision-1", compute_precision};
}

Tensor read_precision(Memory& memory, const Archive& entry, const Selection& residues) {
  const int64_t length = entry.shape("norms")[0];
  const int64_t size = std::ssize(residues);
  const int64_t end = std::ranges::max(residues) + 1;
  Tensor crop = memory.empty({1, size, size, precision_channels}, DType::float16);
  const auto block_at = [&](int64_t a, int64_t b) {
    return crop.data<uint16_t>() + (a * size + b) * precision_channels;
  };
  for (int64_t a = 0; a < size; ++a) {
    const int64_t i = residues[a];
    const RowRange range{block_index(i, i, length), end - i};
    const Tensor row = entry.rows("blocks", {&range, 1});
    for (int64_t b = 0; b < size; ++b) {
      if (residues[b] < i) continue;
      const uint16_t* block = row.data<uint16_t>() + (residues[b] - i) * precision_channels;
      transpose_block(block, block_at(b, a));
      std::copy_n(block, precision_channels, block_at(a, b));
    }
  }
  return crop;
}

}  // namespace contactnet
