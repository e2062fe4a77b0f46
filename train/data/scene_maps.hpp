#pragma once

#include <utility>

#include <contactnet/train/data/map_maker.hpp>
#include <contactnet/train/data/scene.hpp>

namespace contactnet {

/// A map of the scene for an extended network, with values such as its kind of program gives.
/// `shares.plmdca` draws the map that serves `predictor` when none is given. It may have no pairs.
ContactMap make_map(Scene& scene, const MapShares& shares, Random& random,
                    const Graph& predictor = {});

/// A wrong model that is as well built as a real structure, and the truth to judge it by. Only the
/// true structure is that well built, so it plays the model, and a misfolded copy plays the truth.
/// The greater the `severity`, from 0 to 1, the more often the whole fold differs.
std::pair<ContactMap, NativeContacts> mistaken_model(Scene& scene, float severity, Random& random);

}  // namespace contactnet
