#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {

// Each function returns a self-contained SVG document.

struct PlotOptions {
  std::string title;
  /// What the colours stand for.
  std::string score_name = "confidence";
  /// The true contacts, if known. Not owned.
  const NativeContacts* native = nullptr;
};

/// The candidates below the diagonal, coloured by score. Above it the native contacts, or without
/// them the candidates again.
std::string plot_contacts(int64_t length, std::span<const Contact> candidates,
                          const PlotOptions& options = {});

/// The top `count` pairs of each map, side by side.
std::string plot_refinement(const ContactMap& rough, const ContactMap& refined, int64_t count,
                            const PlotOptions& options = {});

/// The curves in a tab-separated log whose first column is `epoch`: the losses together, and each
/// other valid_* column alone. `name` stands for the file in messages and is the title.
std::string plot_training(std::string_view log, const std::string& name);

}  // namespace contactnet
