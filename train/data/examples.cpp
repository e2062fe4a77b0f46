#include <contactnet/train/data/examples.hpp>

#include <algorithm>
#include <cmath>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/models/inputs/map_inputs.hpp>
#include <contactnet/models/networks/blocks.hpp>

namespace contactnet {
namespace {

/// mark(distance, targets) fills in one pair's classes.
template <typename Mark>
Objective distance_classes(const NativeContacts& native, int64_t classes, float weight, Mark mark) {
  const int64_t length = native.length;
  Objective objective{"distance_logits", Loss::cross_entropy,
                      Tensor::zeros({1, length, length, classes}),
                      Tensor::zeros({1, length, length, 1})};
  float* targets = objective.targets.data();
  float* weights = objective.weights.data();
  for (int64_t i = 0; i < length && !native.distances.empty(); ++i) {
    for (int64_t pair = i * length + i + 2; pair < (i + 1) * length; ++pair) {
      if (std::isnan(native.distances[pair])) continue;
      mark(native.distances[pair], targets + pair * classes);
      weights[pair] = weight;
    }
  }
  return objective;
}

}  // namespace

Tensor stack_images(const Context& host, std::span<const Tensor> tensors) {
  if (tensors.size() == 1) return tensors[0];
  Shape shape = tensors[0].shape();
  const int64_t each = shape[0];
  shape[0] *= std::ssize(tensors);
  const bool alike =
      std::ranges::count(tensors, tensors[0].type(), &Tensor::type) == std::ssize(tensors);
  Tensor stacked = host.memory().empty(shape, alike ? tensors[0].type() : DType::float32);
  for (int64_t index = 0; index < std::ssize(tensors); ++index) {
    host.memory().copy(host.network().convert(tensors[index], stacked.type()),
                       stacked.slice(index * each, each));
  }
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
      const bool counts =
          native.chains.separation(i, j) >= separation && native.label(i, j) != PairLabel::unknown;
      weights.data()[i * native.length + j] = counts ? weight : 0;
    }
  }
  return weights;
}

Objective distance_objective(const NativeContacts& native, float weight) {
  return distance_classes(native, std::ssize(distance_edges) + 1, weight,
                          [](float distance, float* targets) {
                            targets[std::ranges::count_if(
                                distance_edges, [=](float edge) { return edge <= distance; })] = 1;
                          });
}

Objective distogram_objective(const NativeContacts& native, float weight) {
  return distance_classes(native, distance_bins, weight, [](float distance, float* targets) {
    const float centre = std::clamp<float>(distance_position(distance) - 0.5F, 1, distance_bins);
    const auto below = static_cast<int64_t>(centre);
    const float above = centre - static_cast<float>(below);
    targets[below % distance_bins] += 1 - above;
    targets[(below + 1) % distance_bins] += above;
  });
}

Objective contact_objective(const NativeContacts& native) {
  const Tensor classes = Tensor::zeros({1, native.length, native.length, 2});
  float* targets = classes.data();
  for (size_t pair = 0; pair < native.labels.size(); ++pair)
    targets[2 * pair + (native.labels[pair] == PairLabel::contact ? 1 : 0)] = 1;
  // Each pair appears on both sides of the diagonal.
  return {"logits", Loss::cross_entropy, classes, labelled_pairs(native, 1, 0.5F)};
}

ContactMap map_of_output(const Tensor& contacts, const NativeContacts& native) {
  return map_from_matrix(contacts.reshaped({native.length, native.length}), native.chains);
}

double long_range_precision(const ContactMap& map, const NativeContacts& native, int64_t divisor) {
  const Accuracy accuracy = judge_top(map, native, native.length / divisor, long_range);
  return accuracy.pairs == 0 ? 0 : accuracy.precision();
}

double map_loss(const ContactMap& map, const NativeContacts& native) {
  // A chance of zero leaves a pair unlisted.
  const Tensor matrix = matrix_from_map(map);
  const std::span<const float> chances = matrix.values();
  double loss = 0;
  for (int64_t i = 0; i < map.length; ++i) {
    for (int64_t j = i + 1; j < map.length; ++j) {
      const PairLabel label = native.label(i, j);
      if (label != PairLabel::unknown && native.chains.separation(i, j) >= min_separation)
        loss += surprise(chances[i * map.length + j], label == PairLabel::contact);
    }
  }
  return loss / static_cast<double>(map.length);
}

double surprise(float probability, bool happened) {
  return -std::log(std::clamp(happened ? probability : 1.0 - probability, 1e-7, 1.0));
}

}  // namespace contactnet
