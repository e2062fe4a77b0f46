#pragma once

#include <cstdint>
#include <vector>

#include <contactnet/models/language/language_model.hpp>
#include <contactnet/train/data/corpus.hpp>

namespace contactnet {

/// The chains that a projection is fitted to: a few dozen short ones, of different clusters.
std::vector<const Chain*> projection_sample(const std::vector<Chain>& chains);

/// [attention maps, language_columns]. All of a chain's attention maps are too many to keep, so
/// they are reduced to the combinations that best tell, by least squares, a pair's distance and the
/// contacts around it. The columns are uncorrelated, and have unit variance.
Tensor fit_language_projection(const LanguageModel& model, const std::vector<const Chain*>& sample,
                               const Observer& observer);

}  // namespace contactnet
