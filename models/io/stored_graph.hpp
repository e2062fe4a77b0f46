#pragma once

#include <string>

#include <contactnet/core/archive.hpp>
#include <contactnet/layers/graph.hpp>
#include <contactnet/layers/registry.hpp>

namespace contactnet {

/// Adds the text NAME, which holds the layers and their wiring as JSON, and a tensor
/// NAME.NODE.WEIGHT for each weight, where NODE is the node's position.
void store_graph(const Graph& graph, const std::string& name, ArchiveContents& contents);

/// Throws InputError, without the file's name.
Graph stored_graph(const ArchiveContents& contents, const std::string& name,
                   const LayerRegistry& layers = {});

/// Throws InputError if one of the node's weights is infinite or NaN.
void require_finite_weights(const Node& node);

}  // namespace contactnet
