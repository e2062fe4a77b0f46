#pragma once

#include <cstdint>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/models/networks/blocks.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// `paper` is the published wiring. `compact` keeps its two modules but suits a small budget: it
/// reads the precision matrix's digest, has plain residual blocks, passes the evolutionary module's
/// whole width to the reconciliation module, and has a head over all pairs. `shallow` is the
/// paper's baseline: one hidden layer of `width` neurons on each pair alone. `extended` ships, and
/// is described in extended.hpp.
enum class RrqnetDesign { paper, compact, shallow, extended };

/// The defaults are the paper's.
struct RrqnetSettings {
  RrqnetDesign design = RrqnetDesign::paper;
  int64_t width = 64;
  int evolutionary_blocks = 55;
  int reconciliation_blocks = 40;
  int kernel = 5;
  /// Of successive blocks, repeated as needed.
  std::vector<int> dilations = {1};
  /// As in StackSettings; for the compact and the extended design, and for the latter alone.
  int triangle_every = 0;
  int summary_every = 0;

  StackSettings stack(int blocks) const {
    return {blocks, width, kernel, dilations, std::nullopt, triangle_every, summary_every};
  }
};

/// A graph without weights.
///
/// Inputs: the precision matrix or its digest, and "candidate".
/// Outputs, each [N, L, L, 1]: "confidence", to be averaged over (i, j) and (j, i), and its
/// "logits". The compact design adds "contacts", the probability of a contact at pairs outside the
/// candidate.
Graph build_rrqnet(const RrqnetSettings& settings = {});

/// The mean of (i, j) and (j, i) in a host output, [1, L, L, 1].
float pair_confidence(const Tensor& output, const Contact& pair);

}  // namespace contactnet
