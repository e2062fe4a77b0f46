#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/query.hpp>
#include <contactnet/kernels/context.hpp>

namespace [[gnu::visibility("default")]] contactnet {

struct LanguageModelOptions {
  /// Float32 throughout. Otherwise the large products take 8 bits on a CPU and 16 on a GPU.
  bool exact = false;
};

/// What a language model makes of L residues. All are float32 tensors on the host.
struct LanguageFeatures {
  /// [L, width], after the final norm.
  Tensor embeddings;
  /// [1, L, L, K], symmetric; absent without a projection.
  Tensor pairs;
  /// [L, L], probabilities from the model's own contact head.
  Tensor contacts;
};

/// The query's letters as LanguageModel::run takes them, with ':' between chains.
std::string joined_chains(const Query& query);

/// ESM-2, of any size. The context must outlive it.
class LanguageModel {
 public:
  /// `name` is "esm2", a name on the Hugging Face hub, or a folder. Nothing is downloaded: throws
  /// InputError, with the command to run, if the model has not been fetched.
  LanguageModel(const Context& context, const std::string& name,
                const LanguageModelOptions& options = {});

  int64_t width() const;
  /// Layers x heads. Head h of layer l is map l x heads + h.
  int64_t attention_maps() const;
  /// The same for the same weights, wherever they lie and whatever the options.
  std::string fingerprint() const;
  /// The most that run() takes on the context's device, beside the weights, for a projection of
  /// this many columns.
  int64_t peak_bytes(int64_t length, int64_t columns = 0) const;

  /// A ':' in the sequence separates chains, and has no place in the results. `projection` is
  /// [attention_maps, K], on the host: pairs(i, j, k) is the sum over maps h of projection(h, k)
  /// times entry (i, j) of map h plus its transpose, after the average-product correction.
  /// Threads may share a model as they may share its context.
  LanguageFeatures run(std::string_view sequence, const Tensor& projection = {}) const;

 private:
  class Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace contactnet
