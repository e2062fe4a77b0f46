// Builds a small network from layers, and teaches it to pick strand pairings out of noise.
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/network.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/layers/pointwise.hpp>

namespace {

using namespace contactnet;

constexpr int64_t length = 32;

Graph build_denoiser() {
  Graph graph;
  NodeId x = graph.add_input("noisy", 1);
  const ConvolutionOptions hidden{
      .outputs = 16, .height = 5, .width = 5, .activation = Activation::elu};
  x = graph.add("first", Convolution(hidden), {x});
  x = graph.add("second", Convolution(hidden), {x, x});  // A second input is a shortcut.
  x = graph.add("logits", Convolution({.outputs = 1}), {x});
  graph.mark_output("logits", x);
  graph.mark_output("contacts", graph.add("contacts", Activate(Activation::sigmoid), {x}));
  graph.initialise(1);
  return graph;
}

struct Sample {
  Tensor noisy = Tensor::zeros({1, length, length, 1});
  Tensor truth = Tensor::zeros({1, length, length, 1});
};

Sample hairpin(int seed) {
  Random random{seed};
  Sample sample;
  const int64_t sum = random.integer(length / 2, length - 1);
  for (int64_t i = 0; i <= sum; ++i) sample.truth.values()[i * length + sum - i] = 1;
  for (int64_t k = 0; k < length * length; ++k) {
    sample.noisy.values()[k] = sample.truth.values()[k] + 0.3F * random.normal();
  }
  return sample;
}

Graph train(const Context& context, int steps) {
  Memory& memory = context.memory();
  Network network(context, build_denoiser());
  const Tensor mean = memory.zeros(network.parameters().shape());
  const Tensor square = memory.zeros(network.parameters().shape());
  const Tensor loss = memory.zeros({1});
  const Tensor weights =
      memory.to_device(Tensor::filled({1, length, length}, 1.0F / length / length));
  const std::vector<std::string> outputs{"logits"};
  for (int step = 1; step <= steps; ++step) {
    const Sample sample = hairpin(step);
    const Tensor logits =
        network.forward({{"noisy", sample.noisy}}, outputs, Mode::training).at("logits");
    const Tensor gradient = context.network().add_loss(
        Loss::binary_cross_entropy, logits, memory.to_device(sample.truth), weights, loss);
    memory.clear(network.gradients());
    network.backward({{"logits", gradient}});
    AdamStep adam{.learning_rate = 0.005F};
    adam.correction1 = 1 - std::pow(adam.beta1, step);
    adam.correction2 = 1 - std::pow(adam.beta2, step);
    context.network().adam(adam, network.gradients(), network.parameters(), mean, square);
  }
  return network.graph();
}

int mistakes(const Tensor& scores, const Tensor& truth) {
  int count = 0;
  for (int64_t k = 0; k < truth.size(); ++k) {
    count += (scores.values()[k] > 0.5F) != (truth.values()[k] == 1) ? 1 : 0;
  }
  return count;
}

}  // namespace

int main() try {
  const Context context;
  const Plan plan(context, train(context, 300), {"contacts"});
  const Sample unseen = hairpin(0);
  const int before = mistakes(unseen.noisy, unseen.truth);
  const int after = mistakes(plan.run({{"noisy", unseen.noisy}}).at("contacts"), unseen.truth);
  std::cout << "wrong pairs: " << before << " before, " << after << " after\n";
  return after < before / 4 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
