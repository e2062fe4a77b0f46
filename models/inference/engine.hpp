#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include <contactnet/layers/plan.hpp>
#include <contactnet/models/language/language_model.hpp>
#include <contactnet/models/model.hpp>

namespace contactnet {

/// Some outputs of one of a model's graphs. Each is a tensor of probabilities.
struct Stage {
  std::string graph;
  std::vector<std::string> outputs;

  auto operator<=>(const Stage&) const = default;
};

/// A model on a device. It compiles plans and loads language models when they are first needed.
/// Threads share it as they may share its context.
class Engine {
 public:
  using OwnInputs = std::function<NamedTensors(size_t)>;
  using Reader = std::function<void(size_t, const NamedTensors&)>;

  /// The context must outlive it.
  Engine(Model model, const Context& context);

  const Model& model() const { return model_; }
  const Context& context() const { return context_; }
  const LanguageModel& language_model(const std::string& name) const;

  /// Runs `count` cases, which all have the `shared` inputs, and gives each one's outputs to
  /// `read`. If half precision overflows, all are run and read again in float32.
  void run(const Stage& stage, NamedTensors shared, size_t count, const OwnInputs& own,
           const Reader& read) const;
  NamedTensors run(const Stage& stage, NamedTensors inputs) const;

  /// What a stage holds at most, with its inputs and outputs.
  int64_t peak_bytes(const Stage& stage, int64_t length) const;

 private:
  friend class Job;

  /// That of prediction.hpp, hashed once.
  const std::string& prior_key() const;
  const Plan& plan(const Stage& stage, DType type) const;

  Model model_;
  const Context& context_;
  mutable std::mutex loading_;
  mutable std::map<std::tuple<Stage, DType>, Plan> plans_;
  mutable std::map<std::string, LanguageModel> language_models_;
  mutable std::string prior_key_;
  mutable std::mutex gpu_turn_;
};

}  // namespace contactnet
