#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <contactnet/layers/graph.hpp>
#include <contactnet/layers/transformer.hpp>
#include <contactnet/models/language/esm_files.hpp>

namespace contactnet {

/// ESM-2 without its weights; a node that has some goes by their name in the makers' files.
/// Inputs: `tokens`, `rotation` and `counted`. Outputs: `embeddings`, and `pairs`, the attention
/// maps projected onto this many features.
Graph build_esm(const EsmConfig& config, int64_t features, MatrixForm form);

/// By node, the weights of all but the layers that project maps.
using EsmWeights = std::map<std::string, std::vector<Tensor>>;

/// Packed matrices come through the cache.
EsmWeights load_esm_weights(const Context& context, const EsmFiles& files, MatrixForm form);

/// `projection` is [maps, features].
void set_esm_weights(Graph& graph, const EsmWeights& weights, const Tensor& projection);

}  // namespace contactnet
