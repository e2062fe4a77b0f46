#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/alignment.hpp>

namespace [[gnu::visibility("default")]] contactnet {

class Prior;

/// What a query is judged by: its alignment, which may be one row, and perhaps a language model.
/// It keeps its features, and what a model predicts from them alone, so refining and then scoring
/// with one Evidence computes them once. The alignment must outlive it, and it serves one thread at
/// a time.
class Evidence {
 public:
  /// `language_model` is "esm2", a name on the Hugging Face hub or a folder; empty for none.
  explicit Evidence(const Alignment& alignment, std::string language_model = "")
      : alignment_(alignment), language_model_(std::move(language_model)) {}
  explicit Evidence(Alignment&& alignment, std::string language_model = "") = delete;

  const Alignment& alignment() const { return alignment_; }
  const std::string& language_model() const { return language_model_; }

 private:
  friend class Job;
  friend class LiveFeatures;

  const Alignment& alignment_;
  std::string language_model_;
  std::map<std::string, NamedTensors> kept_;
  /// By the fingerprint of their predictor.
  std::map<std::string, std::shared_ptr<const Prior>> priors_;
};

}  // namespace contactnet
