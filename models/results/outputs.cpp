#include <contactnet/models/results/outputs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <contactnet/core/files.hpp>
#include <contactnet/data/map_plot.hpp>
#include <contactnet/data/model_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

std::vector<ResidueFigures> figures_by_rank(const ScoreResult& result,
                                            std::span<const ContactMap> maps,
                                            const std::vector<fs::path>& files) {
  constexpr size_t most_panels = 20;
  std::vector<ResidueFigures> panels;
  for (const size_t k : ranking(result)) {
    if (panels.size() == most_panels) break;
    const MapScore& map = result.maps[k];
    panels.push_back(
        {fmt::format("{}. {}: expected F1 {:.2f}{}", panels.size() + 1, files.at(k).string(),
                     map.expected_f1.value_or(0),
                     map.truth ? fmt::format(", true {:.2f}", map.truth->accuracy.f1()) : ""),
         filled_residue_f1(map), plddt_of(maps[k]),
         map.truth ? map.truth->residue_f1 : std::vector<double>()});
  }
  return panels;
}

}  // namespace

std::string plot_refined(const RefineResult& result, const PairSelection& selection,
                         PlotOptions options) {
  if (result.secondary_structure) {
    options.secondary_structure = secondary_structure_of(result.secondary_structure);
  }
  return plot_map(result.refined, selection, std::move(options), &result.rough);
}

void check_distogram_path(const fs::path& path) {
  if ((extension_of(path) != ".npz" || path.extension() == ".gz") && !is_stream(path)) {
    throw InputError(path.string(), "a distogram's name must end in .npz");
  }
}

std::string plot_scores(const ScoreResult& result, std::span<const ContactMap> maps,
                        const std::vector<fs::path>& files, PlotOptions options) {
  const size_t best = ranking(result).front();
  const MapScore& map = result.maps[best];
  options.chains = result.query.chains;
  if (options.native == nullptr || options.native->distances.empty()) {
    if (!map.residues.empty()) {
      options.secondary_structure = secondary_structure_of(maps[best].distances, result.run.length);
    } else if (result.secondary_structure) {
      options.secondary_structure = secondary_structure_of(result.secondary_structure);
    }
  }
  const auto is_model = [](const MapScore& one) {
    return !one.residues.empty() && one.expected_f1;
  };
  if (std::ranges::all_of(result.maps, is_model)) {
    if (options.title.empty()) options.title = "Models along the chain";
    options.score_name = "expected F1 of a residue's contacts";
    return plot_residues(figures_by_rank(result, maps, files), options);
  }
  options.title =
      fmt::format("{}: expected precision {:.2f}",
                  options.title.empty() ? files.at(best).stem().string() : options.title,
                  map.expected_precision);
  return plot_contacts(result.run.length, map.contacts, options);
}

ContactMap scored_candidates(const MapScore& score, const Query& query) {
  return {.length = query.length,
          .sequence = query.sequence,
          .contacts = score.contacts,
          .residues = score.residues,
          .chains = query.chains};
}

void write_scored_model(const MapScore& score, const ContactMap& map, const fs::path& file,
                        const fs::path& output) {
  if (!score.expected_f1) {
    throw InputError(output.string(),
                     "these weights give no figure for each residue; the shipped ones do");
  }
  std::vector<double> figures = filled_residue_f1(score);
  for (double& figure : figures) figure *= 100;
  write_b_factors(file, map, figures, output);
}

}  // namespace contactnet
