#include <contactnet/models/language/esm.hpp>

#include <fmt/format.h>

#include <utility>

#include <contactnet/layers/channels.hpp>
#include <contactnet/models/language/packed_weights.hpp>

namespace contactnet {
namespace {

template <typename Concrete>
bool is_a(const Node& node) {
  return node.output == 0 && dynamic_cast<const Concrete*>(node.layer.get()) != nullptr;
}

/// Reads rather than maps, so that only one matrix at a time is resident in float32.
NamedTensors pack_matrices(const Context& context, const EsmFiles& files, const Graph& graph) {
  NamedTensors packed;
  for (const Node& node : graph.nodes()) {
    if (!is_a<Linear>(node)) continue;
    context.observer().report({"packing", &node - graph.nodes().data(), std::ssize(graph.nodes())});
    const Tensor matrix = context.memory().empty(node.specs[0].shape);
    files.read(node.name + ".weight", matrix);
    packed[node.name] = context.kernels().transformer().compress(matrix);
  }
  context.observer().report({"packing", std::ssize(graph.nodes()), std::ssize(graph.nodes())});
  return packed;
}

}  // namespace

Graph build_esm(const EsmConfig& config, int64_t features, MatrixForm form) {
  Graph graph;
  const NodeId tokens = graph.add_input("tokens", {Domain::residues, 1});
  const NodeId rotation =
      graph.add_input("rotation", {Domain::residues, config.width / config.heads});
  const NodeId counted = graph.add_input("counted", {Domain::residues, 1});
  const LayerNorm norm(config.epsilon);
  const Linear linear({.outputs = config.width, .form = form});
  const Linear widening({config.hidden_width, Activation::gelu, form});

  NodeId x =
      graph.add("embeddings.word_embeddings", Embedding(config.vocabulary, config.width), {tokens});
  NodeId pairs = 0;
  std::vector<NodeId> totals;
  for (int64_t layer = 0; layer < config.layers; ++layer) {
    const auto add = [&](std::string_view name, const auto& concrete, std::vector<NodeId> inputs) {
      return graph.add(fmt::format("encoder.layer.{}.{}", layer, name), concrete,
                       std::move(inputs));
    };
    const NodeId normed = add("attention.LayerNorm", norm, {x});
    std::vector<NodeId> inputs{add("attention.self.query", linear, {normed}),
                               add("attention.self.key", linear, {normed}),
                               add("attention.self.value", linear, {normed}), rotation, counted};
    if (layer > 0) inputs.push_back(pairs);
    const NodeId attended = add("attention.self", RotaryAttention(config.heads, features), inputs);
    pairs = attended + 1;
    totals.push_back(attended + 2);
    x = add("attention.output.dense", linear, {attended, x});
    const NodeId hidden = add("intermediate.dense", widening, {add("LayerNorm", norm, {x})});
    x = add("output.dense", linear, {hidden, x});
  }
  graph.mark_output("embeddings", graph.add("encoder.emb_layer_norm_after", norm, {x}));
  const NodeId all_totals = graph.add("totals", Concatenate(), totals);
  graph.mark_output("pairs", graph.add("pairs", ProductCorrection(), {pairs, all_totals}));
  return graph;
}

EsmWeights load_esm_weights(const Context& context, const EsmFiles& files, MatrixForm form) {
  const Graph graph = build_esm(files.config(), 1, MatrixForm::exact);
  EsmWeights weights;
  for (const Node& node : graph.nodes()) {
    const auto read = [&](const char* part, size_t index) {
      return files.read(node.name + part, node.specs[index].shape);
    };
    if (is_a<Embedding>(node)) {
      const Tensor table = read(".weight", 0);
      for (float& value : table.values()) value *= files.config().token_dropout ? 0.88F : 1.0F;
      weights[node.name] = {table};
    } else if (is_a<LayerNorm>(node)) {
      weights[node.name] = {read(".weight", 0), read(".bias", 1)};
    } else if (is_a<Linear>(node)) {
      weights[node.name] = {Tensor(), read(".bias", 1)};
      if (form == MatrixForm::packed) continue;
      weights[node.name][0] = files.view(node.name + ".weight", node.specs[0].shape);
    }
  }
  if (form != MatrixForm::packed) return weights;
  const auto pack = [&] { return pack_matrices(context, files, graph); };
  for (auto& [name, matrix] :
       cached_packed_weights(context, files.fingerprint(), files.stamp(), pack)) {
    weights.at(name)[0] = matrix;
  }
  return weights;
}

void set_esm_weights(Graph& graph, const EsmWeights& weights, const Tensor& projection) {
  int64_t first_map = 0;
  for (NodeId id = 0; id < std::ssize(graph.nodes()); ++id) {
    const Node& node = graph.nodes()[id];
    if (is_a<RotaryAttention>(node)) {
      const int64_t heads = node.specs[0].shape[0];
      graph.set_weights(id, {projection.slice(first_map, heads)});
      first_map += heads;
    } else if (is_a<ProductCorrection>(node)) {
      graph.set_weights(id, {projection});
    } else if (!node.specs.empty()) {
      graph.set_weights(id, weights.at(node.name));
    }
  }
}

}  // namespace contactnet
