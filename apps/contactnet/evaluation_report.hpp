#pragma once

#include <span>

#include <contactnet/data/target_evaluation.hpp>

namespace contactnet::app {

/// The whole table of each map.
void print_evaluations(std::span<const MapEvaluation> maps, bool as_json);

/// A line for each map, and the means of each method.
void print_manifest_evaluation(std::span<const MapEvaluation> maps, bool as_json);

}  // namespace contactnet::app
