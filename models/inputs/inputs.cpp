#include <contactnet/models/inputs/inputs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include <contactnet/data/features/residue_axes.hpp>
#include <contactnet/models/inputs/covariation_inputs.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>

namespace contactnet {
namespace {

using enum Domain;

struct QueryInput {
  std::string_view name;
  Domain domain;
  /// 0 if each graph has its own.
  int64_t channels;
  std::optional<FeatureSet> reads;
  /// The name of a feature that is the input as it stands; or else `make` makes it.
  std::string_view feature;
  Tensor (*make)(const QueryView&) = nullptr;
};

struct MapInput {
  std::string_view name;
  int64_t channels;
  Tensor (*make)(const MapView&, const Tensor& ranks);
};

template <typename Scale>
Tensor scaled_profile(const QueryView& view, const Tensor& profile, Scale scale) {
  const Tensor input = Tensor::zeros({1, 1, profile.dim(0), profile.dim(1)});
  std::ranges::transform(profile.values(), input.data(), scale);
  return select_residues(input, view.residues);
}

Tensor three_states(const QueryView& view, const Tensor& profile) {
  return scaled_profile(view, profile, [](float chance) { return 3 * chance - 1; });
}

Tensor statistics(const QueryView& view) {
  std::vector<Tensor> matrices;
  for (const char* name : {"plmdca", "mi", "mi_apc", "potential"})
    matrices.push_back(standardised(view.source.feature(FeatureSet::statistics, name)));
  return select_residues(stack_channels(matrices), view.residues);
}

/// The precision matrix comes last, so that it is not held while the rest are computed.
constexpr std::array query_table = std::to_array<QueryInput>({
    {"pssm",
     residues,
     state_count - 1,
     {},
     {},
     [](const QueryView& view) {
       return scaled_profile(view, view.profiles.pssm,
                             [](float score) { return std::clamp(score, -12.0F, 12.0F) / 3; });
     }},
    {"secondary_structure",
     residues,
     3,
     {},
     {},
     [](const QueryView& view) { return three_states(view, view.profiles.secondary_structure); }},
    {"accessibility",
     residues,
     3,
     {},
     {},
     [](const QueryView& view) { return three_states(view, view.profiles.accessibility); }},
    {"columns", residues, column_channels, FeatureSet::columns, "columns"},
    {"profile", residues, column_channels, FeatureSet::profile, "profile"},
    {"separation",
     pairs,
     separation_channels,
     {},
     {},
     [](const QueryView& view) { return separation_input(view.residues, view.source.chains()); }},
    {"covariation", pairs, residue_axis_count * residue_axis_count, FeatureSet::covariation,
     "components"},
    {"covariation_summary", pairs, coupling_summary_channels, FeatureSet::covariation, "summary"},
    {"language_residues", residues, 0, FeatureSet::language, "embeddings"},
    {"language_pairs", pairs, language_columns + 1, FeatureSet::language, "pairs"},
    {"language_known",
     residues,
     1,
     FeatureSet::language,
     {},
     [](const QueryView& view) {
       return Tensor::filled({1, 1, std::ssize(view.residues), 1},
                             view.source.feature(FeatureSet::language, "pairs") ? 1 : 0);
     }},
    {"prior",
     pairs,
     Prior::channels,
     {},
     {},
     [](const QueryView& view) { return view.prior->input(); }},
    {"statistics", pairs, 4, FeatureSet::statistics, {}, statistics},
    {"precision_pairs",
     pairs,
     precision_pair_channels,
     FeatureSet::precision,
     {},
     [](const QueryView& view) {
       return select_residues(
           precision_pair_input(view.source.feature(FeatureSet::precision, "norms")),
           view.residues);
     }},
    {"precision_residues",
     residues,
     precision_residue_channels,
     FeatureSet::precision,
     {},
     [](const QueryView& view) {
       return select_residues(
           precision_residue_input(view.source.feature(FeatureSet::precision, "diagonal")),
           view.residues);
     }},
    {"precision",
     pairs,
     precision_channels,
     FeatureSet::precision,
     {},
     [](const QueryView& view) {
       return view.source.precision(view.residues, DiagonalBlocks::kept);
     }},
    {"couplings",
     pairs,
     precision_channels,
     FeatureSet::precision,
     {},
     [](const QueryView& view) {
       return view.source.precision(view.residues, DiagonalBlocks::cleared);
     }},
});

constexpr std::array map_table = std::to_array<MapInput>({
    {"candidate", 1,
     [](const MapView& view, const Tensor&) {
       return candidate_input(*view.candidates, view.map.length);
     }},
    {"rough", 1,
     [](const MapView&, const Tensor& ranks) {
       Tensor input = stack_channels({ranks});
       // Most pairs are 0, so this brings the channel's spread near that of the others.
       for (float& value : input.values()) value *= 4;
       return input;
     }},
    {"edges", 1, [](const MapView&, const Tensor& ranks) { return edge_input(ranks); }},
    {"everywhere", 1,
     [](const MapView& view, const Tensor&) {
       const int64_t length = view.map.length;
       return Tensor::filled({1, length, length, 1}, 1 / static_cast<float>(length));
     }},
    {"map", whole_map_channels,
     [](const MapView& view, const Tensor& ranks) { return whole_map_input(view.map, ranks); }},
    {"agreement", agreement_channels,
     [](const MapView& view, const Tensor& ranks) {
       return agreement_input(view.map, ranks, *view.prior);
     }},
});

}  // namespace

NodeId add_known_input(Graph& graph, std::string_view name, int64_t channels) {
  const auto* of_query = std::ranges::find(query_table, name, &QueryInput::name);
  if (of_query != query_table.end()) {
    return graph.add_input(
        std::string(name),
        {of_query->domain, of_query->channels > 0 ? of_query->channels : channels});
  }
  const auto* of_map = std::ranges::find(map_table, name, &MapInput::name);
  if (of_map == map_table.end()) throw Error(fmt::format("there is no input '{}'", name));
  return graph.add_input(std::string(name), {pairs, of_map->channels});
}

std::set<FeatureSet> features_read_by(const Graph& graph) {
  std::set<FeatureSet> sets;
  for (const QueryInput& input : query_table) {
    if (input.reads && graph.has_input(input.name)) sets.insert(*input.reads);
  }
  return sets;
}

FeatureSet profile_set(const Graph& graph) {
  return graph.has_input("columns") ? FeatureSet::columns : FeatureSet::profile;
}

NamedTensors query_inputs(const Graph& graph, const QueryView& view) {
  NamedTensors inputs;
  for (const QueryInput& input : query_table) {
    if (!graph.has_input(input.name)) continue;
    Tensor& value = inputs[std::string(input.name)];
    if (input.make != nullptr) {
      value = input.make(view);
    } else if (const Tensor whole = view.source.feature(*input.reads, input.feature)) {
      value = select_residues(whole, view.residues);
    } else {
      value = Tensor::zeros(graph.input_type(input.name).shape(std::ssize(view.residues)));
    }
  }
  return inputs;
}

NamedTensors map_inputs(const Graph& graph, const MapView& view) {
  const Tensor ranks = rank_scaled(view.map);
  NamedTensors inputs;
  for (const MapInput& input : map_table) {
    if (graph.has_input(input.name)) inputs[std::string(input.name)] = input.make(view, ranks);
  }
  return inputs;
}

}  // namespace contactnet
