#pragma once

#include <optional>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/models/model.hpp>
#include <contactnet/models/networks/blocks.hpp>
#include <contactnet/models/networks/properties.hpp>

namespace contactnet {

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
/// "logits" [N, L, L, 2] of apart and contact. The functions below make its inputs.
Graph build_rcmpm(const RcmpmSettings& settings = {});

/// The input "statistics", [1, L, L, 4], from host [L, L] matrices.
Tensor statistics_input(const Tensor& plmdca, const Tensor& mi, const Tensor& mi_apc,
                        const Tensor& potential);

/// "pssm", "secondary_structure" and "accessibility", from host [L, C] profiles.
NamedTensors sequence_inputs(const Tensor& pssm, const Properties& properties);

/// "rough", the map by rank, and "edges", its normalised adjacency matrix.
NamedTensors rough_inputs(const ContactMap& rough);

/// What a user may bring in place of what is otherwise worked out from the alignment.
struct RefinementHints {
  std::optional<ContactMap> rough;
  Tensor pssm;
  Tensor secondary_structure;
  Tensor accessibility;
};

/// Computes every input of `model.network`. It needs the features plmdca and pair_statistics, and
/// precision too if the network reads_precision().
NamedTensors rcmpm_inputs(const Context& context, const Model& model, const Alignment& alignment,
                          AlignmentFeatures& features, const RefinementHints& hints = {});

}  // namespace contactnet
