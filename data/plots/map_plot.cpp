#include <contactnet/data/map_plot.hpp>

namespace contactnet {

std::string plot_map(const ContactMap& map, const PairSelection& selection, PlotOptions options,
                     const ContactMap* rough) {
  options.chains = map.chains;
  options.region = selection.region;
  options.separation = selection.separation;
  const bool native_has_states = options.native != nullptr && !options.native->distances.empty();
  if (options.secondary_structure.empty() && !native_has_states && !map.residues.empty()) {
    options.secondary_structure = secondary_structure_of(map.distances, map.length);
  }
  Candidates candidates = candidates_of(map, selection);
  if (rough != nullptr) return plot_refinement(*rough, map, candidates.count, options);
  candidates.pairs.resize(candidates.count);
  return plot_contacts(map.length, candidates.pairs, options);
}

}  // namespace contactnet
