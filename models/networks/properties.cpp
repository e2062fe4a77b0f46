#include <contactnet/models/networks/properties.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/plan.hpp>

namespace contactnet {
namespace {

constexpr int64_t amino_acids = state_count - 1;
constexpr int64_t gap_channel = amino_acids + state_count;
constexpr int64_t neff_channel = gap_channel + 1;
constexpr int64_t profile_channels = neff_channel + 1;

}  // namespace

Graph build_property_network(const StackSettings& settings) {
  Graph graph;
  const NodeId features = add_sequence_module(
      graph, "sequence", graph.add_input("profile", {Domain::residues, profile_channels}),
      settings);
  for (const std::string name : {"secondary_structure", "accessibility"}) {
    const NodeId logits = graph.add(name + "_logits", Convolution({.outputs = 3}), {features});
    graph.mark_output(name + "_logits", logits);
    graph.mark_output(name, graph.add(name, Softmax(), {logits}));
  }
  return graph;
}

Tensor profile_input(const Alignment& alignment, AlignmentFeatures& features) {
  const int64_t length = alignment.length();
  const Tensor pssm = features.pssm();
  const std::span<const float> weights = features.weights();
  const auto neff = static_cast<float>(std::accumulate(weights.begin(), weights.end(), 0.0));
  constexpr float deepest = 3000;
  Tensor profile = Tensor::zeros({1, 1, length, profile_channels});
  for (int64_t i = 0; i < length; ++i) {
    float* residue = profile.data() + i * profile_channels;
    for (int64_t a = 0; a < amino_acids; ++a) residue[a] = pssm.data()[i * amino_acids + a] / 3;
    residue[amino_acids + alignment.row(0)[i]] = 1;
    residue[neff_channel] = std::log(std::min(neff, deepest)) / 3 - 1;
  }
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const std::span<const uint8_t> states = alignment.row(row);
    for (int64_t i = 0; i < length; ++i) {
      if (states[i] == 0)
        profile.data()[i * profile_channels + gap_channel] += 3 * weights[row] / neff;
    }
  }
  return profile;
}

Properties predict_properties(const Context& context, const Graph& network, const Tensor& profile) {
  const Plan plan(context, network, {"secondary_structure", "accessibility"});
  const NamedTensors outputs = plan.run({{"profile", profile}});
  const Shape shape = {profile.dim(2), 3};
  return {outputs.at("secondary_structure").reshaped(shape),
          outputs.at("accessibility").reshaped(shape)};
}

}  // namespace contactnet
