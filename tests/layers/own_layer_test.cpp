#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <contactnet/layers/checks.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/network.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/model.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The example of docs/library.md.
class Scale final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "scale";
  explicit Scale(int factor) : factor_(factor) {}

  std::string_view kind() const override { return stored_kind; }
  LayerSettings settings() const override { return {{"factor", std::to_string(factor_)}}; }
  static Scale read(const LayerSettings& settings) {
    return Scale(number_setting<int>(settings, "factor"));
  }
  std::vector<ValueType> outputs(std::span<const ValueType> inputs) const override {
    return {require_inputs(inputs, 1, 1)};
  }
  void forward(const LayerCall& call) const override {
    call.context.memory().copy(call.inputs[0], call.outputs[0]);
    call.context.network().blend(0, call.outputs[0], static_cast<float>(factor_), call.outputs[0]);
  }

 private:
  int factor_;
};

/// Looks tokens up in an 8-bit table. Its outputs are each residue's entry and each pair's product.
class Lookup final : public Layer {
 public:
  static constexpr std::string_view stored_kind = "lookup";

  std::string_view kind() const override { return stored_kind; }
  Domain input_domain(size_t) const override { return Domain::residues; }
  std::vector<ValueType> outputs(std::span<const ValueType>) const override {
    return {{Domain::residues, 1}, {Domain::pairs, 1}};
  }
  std::vector<WeightSpec> weights(std::span<const ValueType>) const override {
    return {{.name = "table", .shape = {3}, .type = DType::int8}};
  }
  std::unique_ptr<Prepared> prepare(const Context&, std::span<const Tensor> weights,
                                    DType) const override {
    auto table = std::make_unique<Table>();
    std::copy_n(weights[0].data<int8_t>(), 3, table->entries.begin());
    return table;
  }
  void forward(const LayerCall& call) const override {
    const Tensor& entries = call.outputs[0];
    const int64_t length = entries.dim(2);
    for (int64_t at = 0; at < entries.size(); ++at) {
      entries.data()[at] =
          dynamic_cast<const Table&>(*call.prepared).entries.at(call.inputs[0].data<int32_t>()[at]);
    }
    call.context.kernels().product().multiply(Matrices::of(entries, length, 1),
                                              Matrices::of(entries, 1, length),
                                              Matrices::of(call.outputs[1], length, length), {});
  }

 private:
  struct Table final : Prepared {
    std::array<float, 3> entries{};
  };
};

Graph lookup_graph() {
  Graph graph;
  const NodeId found = graph.add("found", Lookup(),
                                 {graph.add_input("tokens", {Domain::residues, 1, DType::int32})});
  const Tensor table = Tensor::zeros({3}, DType::int8);
  std::ranges::copy(std::array<int8_t, 3>{5, -2, 3}, table.data<int8_t>());
  graph.set_weights(found, {table});
  graph.mark_output("residues", found);
  const NodeId mixed = graph.add("mixed", Convolution({.outputs = 1}), {found + 1});
  graph.set_weights(mixed, {Tensor::filled({1, 1, 1, 1}, 1), Tensor::filled({1}, 1)});
  graph.mark_output("mixed", mixed);
  graph.mark_output("pairs", graph.add("scaled", Scale(10), {mixed}));
  return graph;
}

NamedTensors two_tokens() {
  const Tensor tokens = Tensor::zeros({1, 1, 2, 1}, DType::int32);
  std::ranges::copy(std::array{1, 2}, tokens.data<int32_t>());
  return {{"tokens", tokens}};
}

}  // namespace

TEST_CASE("a user's own layers save, load and run") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "own.h5";
  save_model({.network = lookup_graph()}, path);
  CHECK_THROWS_WITH(load_model(path), ContainsSubstring("no layer of kind 'lookup'"));
  const Graph graph = load_model(path, LayerRegistry().add<Scale>().add<Lookup>()).network;

  const Context context = test::cpu_context();
  const Tensor pairs = Tensor::from({1, 2, 2, 1}, std::vector<float>{50, -50, -50, 100});
  const Plan plan(context, graph, {"residues", "pairs"});
  const NamedTensors outputs = plan.run(two_tokens());
  CHECK(test::worst_error(context, outputs.at("residues"),
                          Tensor::from({1, 1, 2, 1}, std::vector<float>{-2, 3})) == 0);
  CHECK(test::worst_error(context, outputs.at("pairs"), pairs) == 0);
  CHECK(test::worst_error(context, Plan(context, graph, {"pairs"}).run(two_tokens()).at("pairs"),
                          pairs) == 0);
  CHECK_THROWS_WITH(plan.run({{"tokens", Tensor::zeros({1, 1, 2, 1})}}),
                    ContainsSubstring("must be int32"));
}

TEST_CASE("a layer with no backward pass stops training only where gradients must cross it") {
  const Context context = test::cpu_context();
  Network network(context, lookup_graph());
  const std::vector<std::string> outputs = {"mixed", "pairs"};
  const Tensor ones = Tensor::filled({1, 2, 2, 1}, 1);
  network.forward(two_tokens(), outputs, Mode::training);
  network.backward({{"mixed", ones}});
  REQUIRE(network.slots().size() == 2);
  CHECK(network.slots()[0].in(network.gradients()).values()[0] == 4 - 6 - 6 + 9);

  network.forward(two_tokens(), outputs, Mode::training);
  CHECK_THROWS_WITH(network.backward({{"pairs", ones}}),
                    ContainsSubstring("'scale' has no backward pass"));
}

TEST_CASE("weights stored in 16 bits keep their type, and are computed with as float32") {
  const Context context = test::cpu_context();
  const test::ScratchFolder folder;
  for (const DType type : {DType::float16, DType::bfloat16}) {
    Graph graph;
    const NodeId id = graph.add("line", Convolution({.outputs = 1}), {graph.add_input("x", 1)});
    graph.mark_output("y", id);
    const auto save = [&](float bias) {
      graph.set_weights(id, {context.network().convert(Tensor::filled({1, 1, 1, 1}, 1.5F), type),
                             context.network().convert(Tensor::filled({1}, bias), type)});
      save_model({.network = graph}, folder.path() / "half.h5");
    };
    save(0.25F);
    const Graph loaded = load_model(folder.path() / "half.h5").network;
    CHECK(loaded.nodes()[id].weights[0].type() == type);
    const NamedTensors inputs = {{"x", Tensor::filled({1, 1, 1, 1}, 2)}};
    const std::vector<std::string> outputs = {"y"};
    CHECK(Plan(context, loaded, outputs).run(inputs).at("y").values()[0] == 3.25F);
    CHECK(Network(context, loaded).forward(inputs, outputs, Mode::inference).at("y").values()[0] ==
          3.25F);
    CHECK_THROWS_WITH(save(NAN), ContainsSubstring("not finite"));
    CHECK_THROWS_WITH(
        graph.set_weights(id, {Tensor::zeros({1, 1, 1, 1}, DType::int8), Tensor::zeros({1})}),
        ContainsSubstring("but got int8"));
  }
}

}  // namespace contactnet
