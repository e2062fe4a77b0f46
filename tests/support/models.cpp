#include "tests/support/models.hpp"

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/networks/extended.hpp>
#include <contactnet/models/networks/properties.hpp>

namespace contactnet::test {
namespace {

RcmpmSettings tiny_extended_settings() {
  return {.sequence = {.blocks = 1, .width = 8},
          .pairs = {.blocks = 2, .width = 8, .norm = std::nullopt, .summary_every = 1}};
}

}  // namespace

Model transparent_rrqnet(float gain) {
  const auto single = [](float value) { return Tensor::filled({1}, value); };
  Graph graph;
  const NodeId precision = graph.add_input("precision", 441);
  const NodeId candidate = graph.add_input("candidate", 1);

  const Tensor first_channel = Tensor::zeros({1, 1, 441, 1});
  first_channel.values()[0] = gain;
  const NodeId gate = graph.add("gate", Convolution({.outputs = 1}), {precision});
  graph.set_weights(gate, {first_channel, single(0)});
  // (x - 1) / sqrt(3.5 + 0.5) * 2 + 1 is x again.
  const NodeId x = graph.add("x", Norm({.epsilon = 0.5F}), {gate});
  graph.set_weights(x, {single(2), single(1), single(1), single(3.5F)});

  const NodeId both = graph.add("both", Concatenate(), {x, candidate});
  const NodeId out =
      graph.add("out", Convolution({.outputs = 1, .activation = Activation::sigmoid}), {both});
  graph.set_weights(out, {Tensor::filled({1, 1, 2, 1}, 1), single(-1)});
  graph.mark_output("confidence", out);
  graph.mark_output("contacts", graph.add("head", Activate(Activation::sigmoid), {x}));
  return {.network = graph, .notes = {{"purpose", "tests"}}};
}

Model tiny_rcmpm() {
  const RcmpmSettings settings{
      .sequence = {.blocks = 1, .width = 8}, .pairs = {.blocks = 1, .width = 8}, .precision = true};
  Model model{ModelKind::rcmpm,
              build_rcmpm(settings),
              {{property_part, build_property_network(settings.sequence)}}};
  model.network.initialise(1);
  model.parts[property_part].initialise(2);
  return model;
}

Model tiny_extended_rcmpm() {
  const RcmpmSettings settings = tiny_extended_settings();
  Model model{ModelKind::rcmpm,
              build_extended_rcmpm(settings, 0),
              {{property_part, build_property_network(settings.sequence, "columns")}}};
  model.network.initialise(1);
  model.parts[property_part].initialise(2);
  return model;
}

Model tiny_two_pass_rcmpm() {
  Model model = tiny_extended_rcmpm();
  model.parts[evolutionary_part] = model.network;
  model.network = build_extended_rcmpm(tiny_extended_settings(), 0, RcmpmPass::second);
  model.network.initialise(4);
  return model;
}

Model tiny_extended_rrqnet() {
  Model model = tiny_two_pass_rcmpm();
  model.kind = ModelKind::rrqnet;
  model.network = build_extended_rrqnet(
      {.width = 8, .reconciliation_blocks = 2, .kernel = 3, .summary_every = 1});
  model.network.initialise(3);
  return model;
}

}  // namespace contactnet::test
