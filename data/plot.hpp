#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/selection.hpp>

namespace [[gnu::visibility("default")]] contactnet {

// Each plot_ function returns a self-contained SVG document.

struct PlotOptions {
  std::string title;
  /// What the colours stand for.
  std::string score_name = "confidence";
  /// The true contacts, if known. Not owned.
  const NativeContacts* native = nullptr;
  /// The native's serves if there is one.
  ChainLayout chains;
  /// H, E or C for each position. If empty, it is judged from the native's distances.
  std::string secondary_structure;
  /// For each position, the share of an alignment's rows that have a residue there; may be empty.
  std::vector<float> coverage;
  /// The axes show only this.
  std::optional<Region> region;
  /// The least separation of the pairs that plot_refinement takes.
  std::optional<int> separation;
};

/// For PlotOptions; empty for a single sequence.
std::vector<float> coverage_of(const Alignment& alignment);
/// The likeliest states in [L, 3] probabilities of helix, strand and coil.
std::string secondary_structure_of(const Tensor& probabilities);
/// A rough assignment from L x L distances between C-beta atoms; empty if there are none.
std::string secondary_structure_of(std::span<const float> distances, int64_t length);

/// The candidates below the diagonal, shaded by score. Above it the native contacts, or without
/// them the candidates again. Against a native, true pairs are blue squares and false ones red
/// crosses.
std::string plot_contacts(int64_t length, std::span<const Contact> candidates,
                          const PlotOptions& options = {});

/// The top `count` pairs of each map, side by side.
std::string plot_refinement(const ContactMap& rough, const ContactMap& refined, int64_t count,
                            const PlotOptions& options = {});

/// One model's figures for each position, from 0 to 1; NaN where there is none.
struct ResidueFigures {
  std::string name;
  std::vector<double> expected;
  /// These two may be empty.
  std::vector<double> plddt;
  std::vector<double> truth;
};

/// The B-factors of a structure read as a map, as pLDDT from 0 to 1. Empty if it has none, or they
/// cannot be pLDDT.
std::vector<double> plddt_of(const ContactMap& model);

/// A panel for each model, along the chain. `score_name` says what the figures are.
std::string plot_residues(std::span<const ResidueFigures> models, const PlotOptions& options = {});

/// The curves in a tab-separated log whose first column is `epoch`: the losses together, and each
/// other valid_* column alone. `name` stands for the file in messages and is the title.
std::string plot_training(std::string_view log, const std::string& name);

}  // namespace contactnet
