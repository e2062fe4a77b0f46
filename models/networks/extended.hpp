#pragma once

// The designs that ship. They keep the published networks' modules, but read a cheap inverse
// covariance, a language model where there is one, and a whole map with its values.

#include <contactnet/models/networks/rcmpm.hpp>
#include <contactnet/models/networks/rrqnet.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class RcmpmPass { first, second };

/// A graph without weights. To the outputs of build_rcmpm it adds "distances",
/// [N, L, L, distance_bins], and their "distance_logits". `language_width` is that of a language
/// model's embeddings; with 0 the graph reads none. A second pass also reads the Prior of a first.
Graph build_extended_rcmpm(const RcmpmSettings& settings, int64_t language_width,
                           RcmpmPass pass = RcmpmPass::first);

/// rrQNet's reconciliation module, without weights. Its evolutionary module is an extended RCMPM,
/// trained before, which gives the Prior. The outputs "confidence" and "contacts" are one tensor:
/// the chance of a contact at every pair, given the evidence and the map. "logits" are its logits.
Graph build_extended_rrqnet(const RrqnetSettings& settings);

/// The graph that holds a projection of attention maps, [maps, language_columns], in a model.
Graph projection_graph(const Tensor& projection);

}  // namespace contactnet
