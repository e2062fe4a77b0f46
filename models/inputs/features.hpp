#pragma once

// Features are what is costly to work out from a query, in sets that are computed together.
// Inference computes them as it goes and training reads them from a cache, but both use the
// functions here, and make networks' inputs from them through the table in inputs.hpp.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/models/inputs/residues.hpp>
#include <contactnet/models/language/language_model.hpp>

namespace contactnet {

/// The comments name each set's tensors.
enum class FeatureSet {
  /// "pssm", [L, 20], and "columns", from column_input, both without chance hits; the whole
  /// alignment's "neff", [1]; and if it has such hits, the depth and Neff of the "rest", [2].
  columns,
  /// "pssm", "profile" and "neff": the same of all rows, by the weights in which shared gaps agree.
  profile,
  /// "plmdca", "mi", "mi_apc" and "potential", each [L, L].
  statistics,
  /// "mfdca", [L, L].
  mean_field,
  /// "norms" and "diagonal" of the precision matrix.
  precision,
  /// "scores" and "summary", from summarise_covariation, and "components", all without chance
  /// hits. None for one row.
  covariation,
  /// "contacts", [L, L]; with the projection's model, "embeddings" and "pairs" too. None without a
  /// language model.
  language
};

enum class DiagonalBlocks { kept, cleared };

/// One query's features. It serves one thread at a time.
class FeatureSource {
 public:
  virtual ~FeatureSource() = default;
  virtual int64_t length() const = 0;
  virtual const ChainLayout& chains() const = 0;
  /// For the whole query, on the host; absent if the set holds none of that name.
  Tensor feature(FeatureSet set, std::string_view name);
  /// The precision matrix of these residues, [1, n, n, 441], which is too large to be kept.
  virtual Tensor precision(const Residues& residues, DiagonalBlocks diagonal) = 0;

 protected:
  virtual const NamedTensors& features(FeatureSet set) = 0;
};

/// Computes one alignment's sets, which share what they can. The context and the alignment must
/// outlive it.
class AlignmentSets {
 public:
  AlignmentSets(const Context& context, const Alignment& alignment)
      : context_(context), alignment_(alignment), whole_(context, alignment) {}
  AlignmentSets(const AlignmentSets&) = delete;
  AlignmentSets& operator=(const AlignmentSets&) = delete;

  /// Any set but `precision` and `language`.
  NamedTensors compute(FeatureSet set);
  Tensor precision() { return whole_.precision(); }

 private:
  /// The rows that are not chance hits, and their features.
  std::pair<const Alignment&, AlignmentFeatures&> homologues();
  NamedTensors columns();

  const Context& context_;
  const Alignment& alignment_;
  AlignmentFeatures whole_;
  bool is_sifted_ = false;
  std::optional<Alignment> sifted_;
  std::optional<AlignmentFeatures> of_sifted_;
};

/// The set `precision`, from the matrix.
NamedTensors precision_features(const Context& context, const Tensor& precision);

/// The columns of a projection of attention maps. "pairs" has these, and the contact head's logit.
inline constexpr int64_t language_columns = 23;

/// The set `language`. `projection` may be absent.
NamedTensors language_features(const LanguageModel& model, const Tensor& projection,
                               const Alignment& alignment);

/// The most memory that computing a set from the alignment takes.
int64_t peak_bytes(FeatureSet set, const Alignment& alignment, Device device);

}  // namespace contactnet
