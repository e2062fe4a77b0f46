#pragma once

// The networks' inputs as inference makes them, but from the cache.

#include <filesystem>

#include <contactnet/models/properties.hpp>
#include <contactnet/train/data/feature_cache.hpp>

namespace contactnet {

/// precision_inputs() for residues first..first + size; nothing if the graph reads none of them.
NamedTensors cached_precision_inputs(Memory& memory, const FeatureCache& cache, const Chain& chain,
                                     const Graph& graph, int64_t first, int64_t size);

/// The rough map when none is given.
ContactMap cached_plmdca_map(const FeatureCache& cache, const Chain& chain);

/// What a property network predicts from the chain's profile.
Properties cached_properties(const Context& context, const FeatureCache& cache, const Chain& chain,
                             const Graph& network);

/// RCMPM's other inputs, for the whole chain.
NamedTensors cached_rcmpm_inputs(const FeatureCache& cache, const Chain& chain,
                                 const Properties& properties, const ContactMap& rough);

/// "contacts", [L, L]: what the RCMPM model in this file makes of a chain's alignment alone. The
/// cache must outlive the result.
CachedFeature cached_refinement(const FeatureCache& cache, const std::filesystem::path& model_file);

}  // namespace contactnet
