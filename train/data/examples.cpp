#include <contactnet/train/data/examples.hpp>

#include <algorithm>
#include <cmath>

#include <contactnet/models/networks/blocks.hpp>

namespace contactnet {

Tensor stack_images(Memory& memory, std::span<const Tensor> tensors) {
  if (tensors.size() == 1) return tensors[0];
  Shape shape = tensors[0].shape();
  const int64_t each = shape[0];
  shape[0] *= std::ssize(tensors);
  Tensor stacked = memory.empty(shape, tensors[0].type());
  for (int64_t index = 0; index < std::ssize(tensors); ++index)
    memory.copy(tensors[index], stacked.slice(index * each, each));
  return stacked;
}

Tensor contact_targets(const NativeContacts& native) {
  Tensor targets = Tensor::zeros({1, native.length, native.length, 1});
  std::ranges::transform(native.labels, targets.data(),
                         [](PairLabel label) { return label == PairLabel::contact ? 1.0F : 0.0F; });
  return targets;
}

Tensor labelled_pairs(const NativeContacts& native, int separation, float weight) {
  Tensor weights = Tensor::zeros({1, native.length, native.length, 1});
  for (int64_t i = 0; i < native.length; ++i) {
    for (int64_t j = 0; j < native.length; ++j) {
      const bool counts = std::abs(i - j) >= separation && native.label(i, j) != PairLabel::unknown;
      weights.data()[i * native.length + j] = counts ? weight : 0;
    }
  }
  return weights;
}

Objective distance_objective(const NativeContacts& native, float weight) {
  const int64_t length = native.length;
  const int64_t classes = std::ssize(distance_edges) + 1;
  Objective objective{"distance_logits", Loss::cross_entropy,
                      Tensor::zeros({1, length, length, classes}),
                      Tensor::zeros({1, length, length, 1})};
  for (int64_t i = 0; i < length && !native.distances.empty(); ++i) {
    for (int64_t pair = i * length + i + 2; pair < (i + 1) * length; ++pair) {
      const float distance = native.distances[pair];
      if (std::isnan(distance)) continue;
      const int64_t index =
          std::ranges::count_if(distance_edges, [=](float edge) { return edge <= distance; });
      objective.targets.data()[pair * classes + index] = 1;
      objective.weights.data()[pair] = weight;
    }
  }
  return objective;
}

double surprise(float probability, bool happened) {
  return -std::log((happened ? probability : 1 - probability) + 1e-7);
}

}  // namespace contactnet
