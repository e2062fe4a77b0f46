#pragma once

#include <filesystem>
#include <span>

#include <contactnet/data/contact_map.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Whether the name ends in .pdb or .cif.
bool names_structure_format(const std::filesystem::path& path);

/// Writes the first model of the structure from which `map` was read, with one of `values` for each
/// position as its atoms' B-factor. NaN, and every atom outside the map, gets 0. Throws InputError.
void write_b_factors(const std::filesystem::path& model, const ContactMap& map,
                     std::span<const double> values, const std::filesystem::path& output);

}  // namespace contactnet
