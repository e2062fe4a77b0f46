#include <contactnet/train/optimiser.hpp>

#include <algorithm>
#include <cmath>

namespace contactnet {
namespace {

/// A kernel as [1, taps * inputs, outputs].
Shape matrix_shape(const WeightSpec& spec) {
  return {1, element_count(spec.shape) / spec.shape.back(), spec.shape.back()};
}

bool suits_muon(const WeightSpec& spec) {
  constexpr int64_t narrowest = 12;
  const Shape shape = matrix_shape(spec);
  return spec.role == WeightRole::kernel && std::min(shape[1], shape[2]) >= narrowest;
}

/// Brings the singular values of `matrix`, all at most 1, near to 1, by Newton-Schulz steps.
void orthogonalise(const Operations& kernels, const Tensor& matrix) {
  constexpr int steps = 5;
  for (int step = 0; step < steps; ++step) {
    const Tensor gram = kernels.multiply(matrix, matrix, Transpose::left);
    kernels.blend(2.0315F, kernels.multiply(gram, gram, Transpose::none), -4.775F, gram);
    kernels.blend(1, kernels.multiply(matrix, gram, Transpose::none), 3.4445F, matrix);
  }
}

}  // namespace

Optimiser::Optimiser(const Context& context, Network& network, const OptimiserSettings& settings)
    : context_(context), network_(network), settings_(settings) {
  const Shape& shape = network.parameters().shape();
  state_["momentum"] = context.memory().zeros(shape);
  if (settings.kind != OptimiserKind::sgd) state_["square"] = context.memory().zeros(shape);
}

bool Optimiser::update(int64_t step, float rate_factor) {
  const Operations kernels = context_.network();
  const Tensor& gradients = network_.gradients();
  const auto norm = static_cast<float>(std::sqrt(kernels.sum_of_squares(gradients)));
  if (!std::isfinite(norm)) return false;
  if (settings_.clip > 0 && norm > settings_.clip)
    kernels.blend(0, gradients, settings_.clip / norm, gradients);

  const float rate = settings_.learning_rate * rate_factor;
  for (const ParameterSlot& slot : network_.slots()) {
    if (slot.spec.role != WeightRole::kernel || settings_.weight_decay == 0) continue;
    const Tensor weights = slot.in(network_.parameters());
    kernels.blend(0, weights, 1 - rate * settings_.weight_decay, weights);
  }
  if (settings_.kind == OptimiserKind::sgd) {
    kernels.blend(1, gradients, settings_.momentum, state_["momentum"]);
    kernels.blend(-rate, state_["momentum"], 1, network_.parameters());
  } else if (settings_.kind == OptimiserKind::adam) {
    adam_step({.spec = {.shape = gradients.shape()}}, step, rate);
  } else {
    for (const ParameterSlot& slot : network_.slots()) {
      suits_muon(slot.spec) ? muon_step(slot, rate) : adam_step(slot, step, rate);
    }
  }
  context_.memory().clear(gradients);
  return true;
}

void Optimiser::adam_step(const ParameterSlot& slot, int64_t step, float rate) {
  AdamStep adam{.learning_rate = rate, .beta1 = settings_.momentum};
  adam.correction1 = 1 - std::pow(adam.beta1, static_cast<float>(step));
  adam.correction2 = 1 - std::pow(adam.beta2, static_cast<float>(step));
  context_.network().adam(adam, slot.in(network_.gradients()), slot.in(network_.parameters()),
                          slot.in(state_["momentum"]), slot.in(state_["square"]));
}

void Optimiser::muon_step(const ParameterSlot& slot, float rate) {
  const Operations kernels = context_.network();
  const Shape shape = matrix_shape(slot.spec);
  const Tensor momentum = slot.in(state_["momentum"]);
  // The gradient's own storage becomes the direction, with Nesterov's look ahead.
  const Tensor direction = slot.in(network_.gradients()).reshaped(shape);
  kernels.blend(1, direction, settings_.momentum, momentum);
  kernels.blend(settings_.momentum, momentum, 1, direction);
  const auto norm = static_cast<float>(std::sqrt(kernels.sum_of_squares(direction)));
  kernels.blend(0, direction, 1 / (norm + 1e-12F), direction);
  orthogonalise(kernels, direction);
  constexpr float adam_step_size = 0.2F;
  const float scale = adam_step_size * std::sqrt(static_cast<float>(std::max(shape[1], shape[2])));
  kernels.blend(-rate * scale, direction, 1, slot.in(network_.parameters()));
}

}  // namespace contactnet
