#pragma once

#include <string>

#include <contactnet/data/plot.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A map's candidates, as plot_contacts draws them, or beside as many of a rough map's. The map and
/// the selection fill in the options' chains, region and separation. A structure gives its own
/// secondary structure if neither the options nor their native have one.
std::string plot_map(const ContactMap& map, const PairSelection& selection, PlotOptions options,
                     const ContactMap* rough = nullptr);

}  // namespace contactnet
