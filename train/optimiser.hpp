#pragma once

#include <cstdint>
#include <vector>

#include <contactnet/layers/network.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Muon (Jordan et al. 2024) orthogonalises each kernel's momentum, scaled so that it shares Adam's
/// learning rate; biases, gains and narrow kernels get Adam. It needs far fewer steps.
enum class OptimiserKind { adam, sgd, muon };

struct OptimiserSettings {
  OptimiserKind kind = OptimiserKind::adam;
  float learning_rate = 1e-3F;
  /// Adam's beta 1; the momentum of SGD and Muon.
  float momentum = 0.9F;
  /// Of kernels only, apart from the gradient.
  float weight_decay = 0;
  /// The largest norm of the whole gradient; 0 for no limit.
  float clip = 0;
};

/// Updates a network's parameters from its gradients. Both must outlive it.
class Optimiser {
 public:
  Optimiser(const Context& context, Network& network, const OptimiserSettings& settings);

  /// Takes step number `step`, counted from 1, at `rate_factor` times the learning rate, and clears
  /// the gradients. Returns false, and leaves the parameters alone, if a gradient is not finite.
  [[nodiscard]] bool update(int64_t step, float rate_factor = 1);

  /// Flat arrays on the device, which a checkpoint saves and refills.
  const NamedTensors& state() const { return state_; }

 private:
  const Context& context_;
  Network& network_;
  OptimiserSettings settings_;
  NamedTensors state_;
  std::vector<WeightPart> decaying_parts_;
  std::vector<WeightPart> adam_parts_;
  std::vector<WeightPart> muon_parts_;
};

}  // namespace contactnet
