#pragma once

// A network reads the precision matrix either as it is, in the input "precision", or as a digest:
// "couplings" (the matrix without its large diagonal blocks), "precision_pairs" (block norms) and
// "precision_residues" (the diagonal, which reflects each column's composition). The digest is
// made from the matrix alone, and is learnt from far more quickly.

#include <contactnet/data/alignment.hpp>
#include <contactnet/layers/graph.hpp>

namespace contactnet {

inline constexpr int64_t precision_channels = int64_t{state_count} * state_count;

bool reads_precision(const Graph& graph);

/// Adds "couplings" and "precision_pairs", and returns their sum in `width` channels, together with
/// `shortcut`.
NodeId add_precision_digest(Graph& graph, NodeId shortcut, int64_t width);

/// Adds "precision_residues".
NodeId add_precision_residues(Graph& graph);

/// "precision_pairs" and "precision_residues", from precision_norms and precision_diagonal.
NamedTensors summarise_precision(const Tensor& norms, const Tensor& diagonal);

/// Zeroes the blocks (i, i) of [1, L, L, 441], which is in `memory`.
void clear_diagonal_blocks(Memory& memory, const Tensor& precision);

/// Whichever of these inputs the graph has. `precision` is [1, L, L, 441], and is left unchanged.
NamedTensors precision_inputs(const Context& context, const Graph& graph, Tensor precision);

}  // namespace contactnet
