#pragma once

#include <string>

#include <contactnet/data/map_output.hpp>

namespace contactnet {

// Each returns a file's bytes, with all of the map's pairs.

// map_writers.cpp
std::string format_casp(const ContactMap& map, const MapOutput& output);
std::string format_tsv(const ContactMap& map, const MapOutput& output);
std::string format_csv(const ContactMap& map, const MapOutput& output);
std::string format_matrix(const ContactMap& map, const MapOutput& output);
std::string format_npy_map(const ContactMap& map, const MapOutput& output);

// restraint_writers.cpp
std::string format_pymol(const ContactMap& map, const MapOutput& output);
std::string format_chimerax(const ContactMap& map, const MapOutput& output);
std::string format_rosetta(const ContactMap& map, const MapOutput& output);
std::string format_cns(const ContactMap& map, const MapOutput& output);

}  // namespace contactnet
