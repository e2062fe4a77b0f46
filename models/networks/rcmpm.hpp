#pragma once

#include <contactnet/models/networks/blocks.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class SequenceFeatures { all, pssm, pssm_and_structure };

/// The defaults are the paper's, where it gives them.
struct RcmpmSettings {
  SequenceFeatures sequence_features = SequenceFeatures::all;
  /// 0 leaves the GCN out. It has the sequence module's width.
  int gcn_layers = 2;
  StackSettings sequence = {.blocks = 3, .width = 32, .kernel = 5};
  StackSettings pairs = {.blocks = 30, .width = 64, .kernel = 3};
  /// Also read the precision matrix's digest.
  bool precision = false;
  /// Make the last features symmetric, and predict distances from them too.
  bool distance_head = false;
};

/// A graph without weights. Its outputs are "contacts", symmetric probabilities [N, L, L, 1], and
/// "logits" [N, L, L, 2] of apart and contact.
Graph build_rcmpm(const RcmpmSettings& settings = {});

/// The GCN, on these edges, and the 1D ResNet, side by side.
NodeId add_residue_modules(Graph& graph, NodeId edges, const RcmpmSettings& settings);

/// Marks the outputs "logits" and "contacts".
void add_contact_head(Graph& graph, NodeId features);

}  // namespace contactnet
