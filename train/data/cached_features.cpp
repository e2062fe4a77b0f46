#include <contactnet/train/data/cached_features.hpp>

#include <algorithm>
#include <vector>

#include <contactnet/core/fingerprint.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>

namespace contactnet {
namespace {

// The matrix is symmetric, so only the blocks with j >= i are stored, row by row.
int64_t block_index(int64_t i, int64_t j, int64_t length) {
  return i * length - i * (i + 1) / 2 + j;
}

/// The tensors that take most of a cache are stored in 16 bits.
NamedTensors halved(NamedTensors tensors) {
  const Context host({.device = "cpu", .threads = 1});
  for (auto& [name, tensor] : tensors) {
    if (name == "components" || name == "pairs" || name == "embeddings")
      tensor = host.network().convert(tensor, DType::float16);
  }
  return tensors;
}

/// Change a name when its values would change.
const char* entry_name(FeatureSet set) {
  switch (set) {
    case FeatureSet::columns:
      return "columns-2";
    case FeatureSet::profile:
      return "profile-3";
    case FeatureSet::statistics:
      return "statistics-1";
    case FeatureSet::mean_field:
      return "mean-field-1";
    case FeatureSet::precision:
      return "precision-1";
    case FeatureSet::covariation:
      return "covariation-2";
    case FeatureSet::language:
      break;
  }
  return "language-1";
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
  NamedTensors entry = precision_features(context, precision);
  entry["blocks"] = blocks;
  return entry;
}

void transpose_block(const uint16_t* block, uint16_t* transposed) {
  for (int a = 0; a < state_count; ++a) {
#pragma GCC unroll 21
    for (int b = 0; b < state_count; ++b)
      transposed[a * state_count + b] = block[b * state_count + a];
  }
}

Tensor read_precision(const Archive& entry, const Residues& residues, DiagonalBlocks diagonal) {
  const int64_t length = entry.shape("norms")[0];
  const int64_t size = std::ssize(residues);
  const int64_t end = std::ranges::max(residues) + 1;
  Tensor crop = Tensor::zeros({1, size, size, precision_channels}, DType::float16);
  const auto block_at = [&](int64_t a, int64_t b) {
    return crop.data<uint16_t>() + (a * size + b) * precision_channels;
  };
  for (int64_t a = 0; a < size; ++a) {
    const int64_t i = residues[a];
    const RowRange range{block_index(i, i, length), end - i};
    const Tensor row = entry.rows("blocks", {&range, 1});
    for (int64_t b = 0; b < size; ++b) {
      if (residues[b] < i || (b == a && diagonal == DiagonalBlocks::cleared)) continue;
      const uint16_t* block = row.data<uint16_t>() + (residues[b] - i) * precision_channels;
      transpose_block(block, block_at(b, a));
      std::copy_n(block, precision_channels, block_at(a, b));
    }
  }
  return crop;
}

}  // namespace

CachedFeature cached(FeatureSet set) {
  if (set == FeatureSet::precision) return {entry_name(set), compute_precision};
  return {entry_name(set),
          [set](const Context& context, const Chain& chain) {
            const Alignment alignment = reread_alignment(chain);
            return halved(AlignmentSets(context, alignment).compute(set));
          },
          false,
          [set](const Chain& chain) { return set != FeatureSet::covariation || chain.depth > 1; }};
}

CachedFeature cached_language(const LanguageModel& model, const Tensor& projection) {
  return {entry_name(FeatureSet::language) +
              ("-" + Fingerprint().add(model.fingerprint()).add(projection).text()),
          [model, projection](const Context&, const Chain& chain) {
            return halved(language_features(model, projection, reread_alignment(chain)));
          },
          false, [](const Chain& chain) { return chain.with_language && !chain.original; }};
}

void CachedFeatures::use_language(const CachedFeature& feature, const Chain& chain) {
  language_ = &feature;
  language_chain_ = &chain;
}

void CachedFeatures::shuffle(const Residues& order) {
  const NamedTensors columns = features(FeatureSet::columns);
  for (const char* name : {"pssm", "columns"}) {
    const Tensor& own = columns.at(name);
    read_[FeatureSet::columns][name] =
        select_residues(own.reshaped({1, 1, length(), own.shape().back()}), order)
            .reshaped(own.shape());
  }
}

const NamedTensors& CachedFeatures::features(FeatureSet set) {
  const auto [found, is_new] = read_.try_emplace(set);
  NamedTensors& tensors = found->second;
  if (!is_new || (set == FeatureSet::covariation && chain_.depth == 1)) return tensors;
  const auto take = [&](const Archive& entry) {
    tensors = set == FeatureSet::precision ? NamedTensors{{"norms", entry.tensor("norms")},
                                                          {"diagonal", entry.tensor("diagonal")}}
                                           : entry.contents().tensors;
  };
  if (set != FeatureSet::language) {
    cache_.read(chain_, cached(set), take);
  } else if (language_ != nullptr) {
    cache_.read(*language_chain_, *language_, take);
  }
  return tensors;
}

Tensor CachedFeatures::precision(const Residues& residues, DiagonalBlocks diagonal) {
  Tensor matrix;
  cache_.read(chain_, cached(FeatureSet::precision),
              [&](const Archive& entry) { matrix = read_precision(entry, residues, diagonal); });
  return matrix;
}

}  // namespace contactnet
