#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include <contactnet/core/archive.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/io/stored_graph.hpp>
#include "tests/support/devices.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;

NodeId mix(Graph& graph, NodeId input) {
  return graph.add(std::to_string(graph.nodes().size()), Convolution({.outputs = 2}), {input});
}

}  // namespace

TEST_CASE("images take the domain that their wiring needs") {
  Graph graph;
  const NodeId first = mix(graph, graph.add_input("first", 3));
  const NodeId second = mix(graph, graph.add_input("second", 3));
  const NodeId aside = mix(graph, second);
  const NodeId sum = graph.add("sum", Add(), {first, second});
  const NodeId map = graph.add_input("map", 1);
  graph.add_input("unused", 1);

  CHECK_THROWS_WITH(graph.add("both", Propagate(), {map, map}),
                    ContainsSubstring("got residues where pairs"));
  CHECK_THROWS_WITH(graph.add("odd", OuterSum(), {map}), ContainsSubstring("channels"));
  CHECK(graph.input_type("map").domain == Domain::image);

  graph.mark_output("pairs",
                    graph.add("pairs", Add(), {map, graph.add("outer", OuterSum(), {sum})}));
  CHECK(graph.input_type("first") == ValueType{Domain::residues, 3});
  CHECK(graph.input_type("second").domain == Domain::residues);
  CHECK(graph.nodes()[aside].type.domain == Domain::residues);
  CHECK(graph.input_type("map").domain == Domain::pairs);
  CHECK(graph.input_type("unused").domain == Domain::image);
  CHECK_THROWS_WITH(graph.add("wrong", Symmetrise(), {sum}), ContainsSubstring("'wrong'"));

  graph.initialise(1);
  const Context context = test::cpu_context();
  const Plan plan(context, graph, {"pairs"});
  const auto run = [&](const Shape& shape) {
    const Tensor residues = Tensor::zeros({1, 1, 4, 3});
    return plan.run({{"first", residues}, {"second", residues}, {"map", Tensor::zeros(shape)}});
  };
  CHECK(run({1, 4, 4, 1}).at("pairs").shape() == Shape{1, 4, 4, 1});
  CHECK_THROWS_WITH(run({1, 3, 4, 1}), ContainsSubstring("'map' must be [N, L, L, 1]"));
  CHECK_THROWS_WITH(run({1, 5, 5, 1}), ContainsSubstring("layer 'pairs'"));
  CHECK_THROWS_WITH(run({2, 4, 4, 1}), ContainsSubstring("layer 'pairs'"));
}

TEST_CASE("a stored graph keeps its domains, and one of 0.2.0 gets the right ones") {
  Graph graph;
  graph.add("outer", OuterSum(), {graph.add_input("wired", 2)});
  graph.add_input("free", 1);
  for (const std::string name : {"network", "properties"}) {
    ArchiveContents contents;
    store_graph(graph, name, contents);
    CHECK(stored_graph(contents, name).input_type("free").domain == Domain::image);
    auto description = nlohmann::json::parse(contents.texts[name]);
    for (auto& node : description["nodes"]) node.erase("domain");
    contents.texts[name] = description.dump();
    const Graph old = stored_graph(contents, name);
    CHECK(old.input_type("wired").domain == Domain::residues);
    CHECK(old.input_type("free").domain == (name == "network" ? Domain::pairs : Domain::residues));
  }
}

TEST_CASE("a network of residues is charged by its length, not by its square") {
  Graph graph;
  graph.mark_output("y", graph.add("y", Activate(Activation::gelu),
                                   {graph.add_input("x", {Domain::residues, 64})}));
  const Context context = test::cpu_context();
  CHECK(Plan(context, graph, {"y"}).peak_bytes(1000, 3) == 3 * 1000 * 64 * 4);
}

}  // namespace contactnet
