#include <contactnet/models/language/language_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/language/esm.hpp>
#include <contactnet/models/language/locations.hpp>
#include <contactnet/models/language/tokens.hpp>

namespace contactnet {
namespace {

MatrixForm form_for(const Context& context, const LanguageModelOptions& options) {
  if (options.exact) return MatrixForm::exact;
  return context.device() == Device::cpu ? MatrixForm::packed : MatrixForm::rounded;
}

/// Keeps the residues' part of the graph's outputs. The last of the pairs' channels holds logits.
LanguageFeatures residue_features(const NamedTensors& outputs, const Tokens& tokens, float bias) {
  const Tensor& embeddings = outputs.at("embeddings");
  const Tensor& pairs = outputs.at("pairs");
  const int64_t length = std::ssize(tokens.residues);
  const int64_t width = embeddings.dim(3);
  const int64_t columns = pairs.dim(3) - 1;
  LanguageFeatures features{Tensor::zeros({length, width}),
                            columns > 0 ? Tensor::zeros({1, length, length, columns}) : Tensor(),
                            Tensor::zeros({length, length})};
  float* embedding = features.embeddings.data();
  float* pair = features.pairs.data();
  float* contact = features.contacts.data();
  for (const int64_t i : tokens.residues) {
    embedding = std::copy_n(embeddings.data() + i * width, width, embedding);
    for (const int64_t j : tokens.residues) {
      const float* source = pairs.data() + (i * pairs.dim(2) + j) * pairs.dim(3);
      pair = std::copy_n(source, columns, pair);
      *contact++ = activate(Activation::sigmoid, source[columns] + bias);
    }
  }
  return features;
}

}  // namespace

std::string joined_chains(const Query& query) {
  std::string letters = query.sequence;
  for (int chain = query.chains.count() - 1; chain > 0; --chain) {
    letters.insert(query.chains.start(chain), 1, ':');
  }
  return letters;
}

class LanguageModel::Loaded {
 public:
  Loaded(const Context& used, const std::string& name, const LanguageModelOptions& options)
      : context(used),
        files(find_language_model(name)),
        maps(files.config().layers * files.config().heads),
        frequencies(files.frequencies()),
        head_bias(files.read("contact_head.regression.bias", Shape{1}).data()[0]),
        head_(files.read("contact_head.regression.weight", Shape{1, maps})),
        form_(form_for(context, options)),
        weights_(load_esm_weights(context, files, form_)) {}

  /// The contact head is one more column of the projection, which may be absent.
  std::shared_ptr<const Plan> plan_for(const Tensor& projection) const {
    const int64_t columns = projection ? projection.dim(1) : 0;
    const Tensor joined = Tensor::zeros({maps, columns + 1});
    for (int64_t map = 0; map < maps; ++map) {
      float* row = joined.data() + map * (columns + 1);
      *std::copy_n(projection.data() + map * columns, columns, row) = head_.data()[map];
    }
    const std::lock_guard lock(mutex_);
    if (plan_ && std::ranges::equal(joined.values(), projection_.values())) return plan_;
    plan_.reset();
    Graph graph = build_esm(files.config(), columns + 1, form_);
    set_esm_weights(graph, weights_, joined);
    projection_ = joined;
    return plan_ = std::make_shared<const Plan>(context, graph,
                                                std::vector<std::string>{"embeddings", "pairs"});
  }

  /// For a projection of this many columns, whatever its values.
  std::shared_ptr<const Plan> any_plan_for(int64_t columns) const {
    if (const std::lock_guard lock(mutex_); plan_ && projection_.dim(1) == columns + 1)
      return plan_;
    return plan_for(Tensor::zeros({maps, columns}));
  }

  /// What is returned counts too, where the host is the device.
  int64_t peak_bytes(const Plan& plan, int64_t tokens, int64_t columns) const {
    const int64_t results = 4 * tokens * (files.config().width + tokens * (columns + 1));
    return plan.peak_bytes(tokens) + (context.device() == Device::cpu ? results : 0);
  }

  const Context& context;
  const EsmFiles files;
  const int64_t maps;
  const std::vector<float> frequencies;
  const float head_bias;

 private:
  Tensor head_;
  MatrixForm form_;
  EsmWeights weights_;
  // Only the latest plan is kept, as on a GPU each holds its own copy of the weights.
  mutable std::mutex mutex_;
  mutable Tensor projection_;
  mutable std::shared_ptr<const Plan> plan_;
};

LanguageModel::LanguageModel(const Context& context, const std::string& name,
                             const LanguageModelOptions& options)
    : loaded_(std::make_shared<const Loaded>(context, name, options)) {}

int64_t LanguageModel::width() const {
  return loaded_->files.config().width;
}

int64_t LanguageModel::attention_maps() const {
  return loaded_->maps;
}

std::string LanguageModel::fingerprint() const {
  return loaded_->files.fingerprint();
}

int64_t LanguageModel::peak_bytes(int64_t length, int64_t columns) const {
  return loaded_->peak_bytes(*loaded_->any_plan_for(columns), length + linker_length + 2, columns);
}

LanguageFeatures LanguageModel::run(std::string_view sequence, const Tensor& projection) const {
  const Loaded& model = *loaded_;
  if (projection && (projection.shape().size() != 2 || projection.dim(0) != model.maps ||
                     projection.device() != Device::cpu || projection.type() != DType::float32)) {
    throw InputError(
        fmt::format("{}: a projection of its attention maps must be float32 [{}, K] on "
                    "the host, but got {}",
                    model.files.folder().string(), model.maps, to_string(projection.shape())));
  }
  const Tokens tokens = tokenise(sequence, model.files.vocabulary());
  const std::shared_ptr<const Plan> plan = model.plan_for(projection);
  require_memory(
      model.context, std::ssize(tokens.residues),
      model.peak_bytes(*plan, std::ssize(tokens.numbers), projection ? projection.dim(1) : 0));
  LanguageFeatures features =
      residue_features(plan->run(esm_inputs(tokens, model.frequencies)), tokens, model.head_bias);
  if (!all_finite(features.embeddings) || !all_finite(features.contacts)) {
    throw InputError(
        model.files.folder().string(),
        "the language model gave values that are not numbers; its weights are damaged");
  }
  return features;
}

}  // namespace contactnet
