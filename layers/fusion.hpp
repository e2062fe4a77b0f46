#pragma once

#include <string>
#include <vector>

#include <contactnet/layers/graph.hpp>

namespace contactnet {

/// What a graph computes for these outputs in inference, in as few passes as possible, and with its
/// weights in the types of their specs. If `type` has 16 bits, the heads are made float32.
Graph fuse(const Graph& graph, const std::vector<std::string>& outputs, DType type);

}  // namespace contactnet
