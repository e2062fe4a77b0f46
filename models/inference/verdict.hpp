#pragma once

// From a network's probabilities for pairs to the figures of a map.

#include <contactnet/models/inference/scorer.hpp>
#include <contactnet/models/inputs/map_inputs.hpp>

namespace contactnet {

/// `outputs` are an rrQNet's: "confidence", and perhaps "contacts".
MapScore score_map(const ContactMap& map, const Candidates& candidates,
                   const PairSelection& selection, const NamedTensors& outputs);

/// 1 or -1 if the candidates fit the prior far better when moved by that much; otherwise 0.
int likely_shift(const Candidates& candidates, const Prior& prior);

/// Whether two maps' expected true pairs together far outnumber the contacts that either expects
/// the protein to have. That happens when the evidence cannot tell two folds apart.
bool contradict_each_other(const MapScore& first, const MapScore& second);

}  // namespace contactnet
