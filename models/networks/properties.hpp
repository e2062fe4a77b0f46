#pragma once

#include <string_view>

#include <contactnet/models/networks/blocks.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// The 1D network that predicts secondary structure and accessibility, without weights. `input` is
/// "columns" or "profile". Its outputs, [N, 1, L, 3], are "secondary_structure" and
/// "accessibility", and each name + "_logits".
Graph build_property_network(const StackSettings& settings, std::string_view input = "profile");

}  // namespace contactnet
