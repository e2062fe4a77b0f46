#pragma once

#include <span>
#include <string>

#include <contactnet/data/target_evaluation.hpp>

namespace [[gnu::visibility("default")]] contactnet {

// These strings end in a newline, and their positions count from 1.

/// The whole table of each map.
std::string to_table(std::span<const MapEvaluation> maps);
std::string to_json(std::span<const MapEvaluation> maps);

/// For many targets: each map, in the table as one line, and the means of each method.
std::string to_method_table(std::span<const MapEvaluation> maps);
std::string to_method_json(std::span<const MapEvaluation> maps);

}  // namespace contactnet
