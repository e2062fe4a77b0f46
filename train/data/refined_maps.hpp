#pragma once

// Training needs maps that look like a neural predictor's, at every level of accuracy. RCMPM models
// make them. In both functions the cache must outlive the result.

#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/train/data/feature_cache.hpp>

namespace contactnet {

/// "contacts", [L, L]: what the model in this file makes of a chain's alignment alone.
CachedFeature cached_refinement(const FeatureCache& cache, const std::filesystem::path& model_file);

/// What the model makes of rough maps that give away part of the truth: the maps of a predictor
/// that knows more than the alignment tells. Each of informed_maps() is [L, L].
CachedFeature cached_informed_refinements(const FeatureCache& cache,
                                          const std::filesystem::path& model_file);

std::vector<std::string> informed_maps();

}  // namespace contactnet
