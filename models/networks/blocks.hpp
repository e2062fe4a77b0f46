#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/graph.hpp>
#include <contactnet/layers/normalisation.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A run of residual blocks.
struct StackSettings {
  int blocks = 0;
  int64_t width = 64;
  int kernel = 3;
  /// Of successive blocks, repeated as needed.
  std::vector<int> dilations = {1};
  std::optional<NormScope> norm = NormScope::batch;
  /// For pairs: a Triangle follows every so many blocks. 0 is none.
  int triangle_every = 0;
  /// For pairs: a summary follows every so many blocks, but not the last. 0 is none.
  int summary_every = 0;
  /// As Triangle takes it.
  int64_t plain_length = 0;
};

/// A summary pools the pairs along a map's edges, then over the whole chain, and hands the result
/// back to every pair. Whether a fold is right shows in the whole of it.
struct SummaryInputs {
  NodeId edges = -1;
  /// Even weights that sum to 1 along a row.
  NodeId everywhere = -1;
  /// Features of the residues, which join the pooled ones.
  NodeId residues = -1;
};

/// A convolution, then the norm if there is one, then the shortcut (an optional second input) and
/// the activation.
NodeId add_unit(Graph& graph, const std::string& name, std::vector<NodeId> inputs,
                ConvolutionOptions options, std::optional<NormScope> norm = {});

/// Blocks of two convolutions, each with the norm and ReLU. `input` has the stack's width.
NodeId add_residual_stack(Graph& graph, const std::string& name, NodeId input,
                          const StackSettings& stack, Domain domain,
                          const SummaryInputs& summary = {});

/// A convolution to the stack's width, then the stack, along the sequence.
NodeId add_sequence_module(Graph& graph, const std::string& name, NodeId input,
                           const StackSettings& stack);

/// The 1x1 convolution of residue i's features joined to residue j's, as [N, L, L, width].
NodeId add_pair_expansion(Graph& graph, const std::string& name, NodeId residues, int64_t width,
                          float initial_gain = 0.5F);

/// The upper edges of the distance classes, in angstroms; one more class lies beyond.
inline constexpr std::array<float, 7> distance_edges = {5, 6.5F, 8, 10, 12, 15, 19};

/// Marks the output "distance_logits". Distances teach more than contacts.
void add_distance_head(Graph& graph, NodeId features,
                       int64_t classes = std::ssize(distance_edges) + 1);

/// Adds "couplings" and "precision_pairs", and returns their sum in `width` channels, together with
/// `shortcut`.
NodeId add_precision_digest(Graph& graph, NodeId shortcut, int64_t width);

}  // namespace contactnet
