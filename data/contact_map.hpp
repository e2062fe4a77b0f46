#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/core/observer.hpp>
#include <contactnet/core/tensor.hpp>
#include <contactnet/data/query.hpp>

namespace contactnet {

/// Pairs closer than this along the chain are neither scored nor evaluated.
inline constexpr int min_separation = 6;

/// Positions count from 0 along the query, and i < j.
struct Contact {
  int i = 0;
  int j = 0;
  float score = 0;

  bool operator==(const Contact&) const = default;
};

/// Scored pairs of one chain, each at most once, in any order and on any scale.
struct ContactMap {
  int64_t length = 0;
  /// Empty if unknown; X for an unknown residue.
  std::string sequence;
  std::vector<Contact> contacts;
  /// Of the file that it was read from.
  std::string format;
};

/// Every pair of a square matrix, scored by the mean of (i, j) and (j, i).
ContactMap map_from_matrix(const Tensor& matrix);

/// Symmetric, [L, L], with a zero diagonal. Unlisted pairs get 0, or if any score is negative, a
/// value below them all.
Tensor matrix_from_map(const ContactMap& map);

/// Subtracts (mean of row i)(mean of row j) / (overall mean) from a symmetric host matrix. The
/// diagonal is left out of the means, and is zero in the result.
Tensor average_product_corrected(const Tensor& matrix);

/// The best `count` pairs at least `separation` apart, best first; equal scores rank by i, then j.
std::vector<Contact> top_contacts(const ContactMap& map, int64_t count,
                                  int separation = min_separation);

/// For maps made in memory: throws InputError unless the map keeps the rules above, has finite
/// scores, and is of this query.
void check_map(const ContactMap& map, const Query& query);

struct MapOptions {
  /// If known, the map is checked against it and numbered along it.
  Query query;
  /// The number that the file gives to the query's first residue, where its letters cannot tell.
  std::optional<int> first_number;
  /// Which chain of a structure or a complex to take; the best match if empty.
  std::string chain;
  Observer observer;
};

/// Reads any contact list, matrix, distogram or structure, told apart by content. Throws
/// InputError.
ContactMap read_contact_map(const std::filesystem::path& path, const MapOptions& options = {});

/// The same from memory; `name` stands for the file in messages.
ContactMap parse_contact_map(std::string_view bytes, const std::string& name,
                             const MapOptions& options = {});

/// Throws InputError unless the name ends in .rr (CASP), .mat (CCMpred), .npy or .tsv.
void check_map_extension(const std::filesystem::path& path);

/// Writes the format that the extension names. `remarks` go into the header of a CASP file.
void write_contact_map(const ContactMap& map, const std::filesystem::path& path,
                       const std::vector<std::string>& remarks = {});

}  // namespace contactnet
