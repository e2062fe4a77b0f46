#pragma once

#include <contactnet/train/data/map_maker.hpp>
#include <contactnet/train/data/scene.hpp>

namespace contactnet {

/// A map of the scene for an extended network, with values such as its kind of program gives.
/// `shares.plmdca` draws the map that serves `predictor` when none is given. It may have no pairs.
ContactMap make_map(Scene& scene, const MapShares& shares, Random& random,
                    const Graph& predictor = {});

}  // namespace contactnet
