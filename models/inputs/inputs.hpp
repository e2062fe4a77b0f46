#pragma once

// The table of the inputs that networks may have. A name stands for one way of making the input: a
// new way needs a new name, or older models would be fed values that they never saw.

#include <set>
#include <string_view>

#include <contactnet/layers/graph.hpp>
#include <contactnet/models/inputs/features.hpp>
#include <contactnet/models/inputs/map_inputs.hpp>

namespace contactnet {

/// Host [L, 20] log-odds, and [L, 3] probabilities: helix, strand, coil; and buried, medium,
/// exposed.
struct Profiles {
  Tensor pssm;
  Tensor secondary_structure;
  Tensor accessibility;
};

/// A query, or a crop of it, as a network is to see it.
struct QueryView {
  FeatureSource& source;
  Residues residues = whole_chain(source.length());
  /// For the whole query.
  Profiles profiles;
  /// For the residues shown.
  const Prior* prior = nullptr;
};

/// A map of the residues shown.
struct MapView {
  const ContactMap& map;
  const Candidates* candidates = nullptr;
  const Prior* prior = nullptr;
};

/// Adds an input of the table. `channels` is for one whose width the table leaves open.
NodeId add_known_input(Graph& graph, std::string_view name, int64_t channels = 0);

/// The features that the graph's inputs are made from.
std::set<FeatureSet> features_read_by(const Graph& graph);
/// The set that gives the graph its PSSM.
FeatureSet profile_set(const Graph& graph);

/// The graph's inputs that depend on the query alone. Those whose evidence is absent are zero.
NamedTensors query_inputs(const Graph& graph, const QueryView& view);

/// The graph's inputs that depend on a map.
NamedTensors map_inputs(const Graph& graph, const MapView& view);

}  // namespace contactnet
