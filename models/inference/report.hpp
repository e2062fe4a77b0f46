#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/models/inference/manifest_jobs.hpp>

namespace [[gnu::visibility("default")]] contactnet {

// The strings below each end in a newline. `files` names the maps, in their order. Positions
// count from 1 unless stated, and in a complex name their chain, as in B40.

std::string to_json(const ScoreResult& result, const std::vector<std::filesystem::path>& files);
std::string to_json(const RefineResult& result, const std::filesystem::path& output);
std::string to_json(const ManifestSummary& summary);

/// For people: the maps by rank, and where the best is wrong.
std::string to_table(const ScoreResult& result, const std::vector<std::filesystem::path>& files);

/// Tab-separated: each map's candidates, then the likely contacts that it misses.
std::string to_pair_list(const ScoreResult& result,
                         const std::vector<std::filesystem::path>& files);

/// The layout of the published rrQNet tool, whose positions count from 0.
std::string to_rrqnet_layout(const MapScore& map, const std::string& target);

}  // namespace contactnet
