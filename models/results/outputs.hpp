#pragma once

// Pictures and files of results. `maps` are those that were scored, and `files` names them.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <contactnet/data/plot.hpp>
#include <contactnet/models/inference/refiner.hpp>
#include <contactnet/models/inference/scorer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// The rough map beside the refined one. Of the options it reads the title, native and coverage.
std::string plot_refined(const RefineResult& result, const PairSelection& selection,
                         PlotOptions options);

/// Throws InputError unless write_distogram's output suits the name.
void check_distogram_path(const std::filesystem::path& path);

/// If all the maps are models, the best 20 along the chain; otherwise the best map's candidates. Of
/// the options it reads the native, coverage, region and title, which is the target's name.
std::string plot_scores(const ScoreResult& result, std::span<const ContactMap> maps,
                        const std::vector<std::filesystem::path>& files, PlotOptions options);

/// A map's candidates, scored by confidence.
ContactMap scored_candidates(const MapScore& score, const Query& query);

/// Writes the model in `file` with 100 times each residue's expected F1 as its B-factor.
void write_scored_model(const MapScore& score, const ContactMap& map,
                        const std::filesystem::path& file, const std::filesystem::path& output);

}  // namespace contactnet
