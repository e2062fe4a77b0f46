#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/selection.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// How to write a map.
struct MapOutput {
  /// Without `top`, scripts and restraints get the map's candidates, and other formats every pair.
  PairSelection selection;
  /// An extension without its dot, or "casp" for a submission. If empty, the name decides, and a
  /// stream gets .rr.
  std::string format;
  /// For a CASP file's header. A submission needs both.
  std::string target;
  std::string author;
  std::vector<std::string> remarks;

  /// That of a file in `format`, such as ".rr".
  std::string extension() const;
};

/// What MapOutput::format may be.
std::vector<std::string> map_formats();

/// Whether maps are written under this name's extension.
bool names_map_format(const std::filesystem::path& path);

/// Throws InputError unless a map can be written so.
void check_map_output(const std::filesystem::path& path, const MapOutput& output);

/// Scripts and restraints number residues as the map's `residues` do, if it has them.
void write_map(const ContactMap& map, const std::filesystem::path& path, const MapOutput& output);

/// trRosetta's bins: 0 for over 20 angstroms, then 2 to 20 in steps of 0.5.
inline constexpr int distogram_bins = 37;

/// Writes [L, L, 37] probabilities on the host as `dist` in an .npz file. trRosetta's scripts also
/// open `omega`, `theta` and `phi`: these are wholly in bin 0, which makes no restraint.
void write_distogram(const Tensor& distogram, const std::filesystem::path& path);

}  // namespace contactnet
