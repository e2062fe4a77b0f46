#pragma once

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/models/networks/blocks.hpp>

namespace contactnet {

/// Host [L, 3] probabilities: helix, strand, coil; and buried, medium, exposed.
struct Properties {
  Tensor secondary_structure;
  Tensor accessibility;
};

/// The 1D network that predicts them, without weights. Its input is "profile"; its outputs,
/// [N, 1, L, 3], are "secondary_structure" and "accessibility", and each name + "_logits".
Graph build_property_network(const StackSettings& settings);

/// [1, 1, L, C] on the host: the PSSM, the query's residue, the share of gaps and Neff.
Tensor profile_input(const Alignment& alignment, AlignmentFeatures& features);

/// `profile` is from profile_input.
Properties predict_properties(const Context& context, const Graph& network, const Tensor& profile);

}  // namespace contactnet
