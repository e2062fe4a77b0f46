#pragma once

// The networks' inputs as inference makes them, but from the cache.

#include <contactnet/models/networks/properties.hpp>
#include <contactnet/train/data/feature_cache.hpp>
#include <contactnet/train/data/selection.hpp>

namespace contactnet {

/// precision_inputs() for these residues; nothing if the graph reads none of them.
NamedTensors cached_precision_inputs(Memory& memory, const FeatureCache& cache, const Chain& chain,
                                     const Graph& graph, const Selection& residues);

/// The rough map when none is given.
ContactMap cached_plmdca_map(const FeatureCache& cache, const Chain& chain);

/// What a property network predicts from the chain's profile.
Properties cached_properties(const Context& context, const FeatureCache& cache, const Chain& chain,
                             const Graph& network);

/// RCMPM's other inputs, for the whole chain.
NamedTensors cached_rcmpm_inputs(const FeatureCache& cache, const Chain& chain,
                                 const Properties& properties, const ContactMap& rough);

}  // namespace contactnet
