#include <contactnet/train/optimiser.hpp>

#include <algorithm>
#include <cmath>

namespace contactnet {
namespace {

/// A kernel is [taps * inputs, outputs].
WeightPart part_of(const ParameterSlot& slot) {
  const Shape& shape = slot.spec.shape;
  const int64_t columns = shape.empty() ? 1 : shape.back();
  return {slot.offset, element_count(shape) / columns, columns};
}

bool suits_muon(const WeightPart& kernel) {
  constexpr int64_t narrowest = 12;
  return std::min(kernel.rows, kernel.columns) >= narrowest;
}

}  // namespace

Optimiser::Optimiser(const Context& context, Network& network, const OptimiserSettings& settings)
    : context_(context), network_(network), settings_(settings) {
  const Shape& shape = network.parameters().shape();
  state_["momentum"] = context.memory().zeros(shape);
  if (settings.kind != OptimiserKind::sgd) state_["square"] = context.memory().zeros(shape);
  if (settings.kind == OptimiserKind::adam) adam_parts_.push_back({.rows = shape[0]});
  for (const ParameterSlot& slot : network.slots()) {
    const WeightPart part = part_of(slot);
    const bool kernel = slot.spec.role == WeightRole::kernel;
    if (kernel && settings.weight_decay != 0) decaying_parts_.push_back(part);
    if (settings.kind != OptimiserKind::muon) continue;
    (kernel && suits_muon(part) ? muon_parts_ : adam_parts_).push_back(part);
  }
}

bool Optimiser::update(int64_t step, float rate_factor) {
  TrainingKernels& kernels = context_.kernels().training();
  const Tensor& weights = network_.parameters();
  const Tensor& gradients = network_.gradients();
  const auto norm = static_cast<float>(std::sqrt(kernels.sum_of_squares(gradients)));
  if (!std::isfinite(norm)) return false;
  if (settings_.clip > 0 && norm > settings_.clip)
    kernels.blend(0, gradients, settings_.clip / norm, gradients);

  const float rate = settings_.learning_rate * rate_factor;
  const Tensor& momentum = state_.at("momentum");
  kernels.decay(decaying_parts_, 1 - rate * settings_.weight_decay, weights);
  if (settings_.kind == OptimiserKind::sgd) {
    kernels.blend(1, gradients, settings_.momentum, momentum);
    kernels.blend(-rate, momentum, 1, weights);
  } else {
    AdamStep adam{.learning_rate = rate, .beta1 = settings_.momentum};
    adam.correction1 = 1 - std::pow(adam.beta1, static_cast<float>(step));
    adam.correction2 = 1 - std::pow(adam.beta2, static_cast<float>(step));
    kernels.adam(adam_parts_, adam, gradients, weights, momentum, state_.at("square"));
    kernels.muon(muon_parts_, {rate, settings_.momentum}, gradients, weights, momentum);
  }
  context_.memory().clear(gradients);
  return true;
}

}  // namespace contactnet
