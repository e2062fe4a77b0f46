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

namespace [[gnu::visibility("default")]] contactnet {

/// Pairs closer than this along a chain are neither scored nor evaluated.
inline constexpr int min_separation = 6;

/// Positions count from 0 along the query, and i < j.
struct Contact {
  int i = 0;
  int j = 0;
  float score = 0;

  bool operator==(const Contact&) const = default;
};

/// What a structure's file says of the residue at a query position.
struct ModelResidue {
  std::string chain;
  /// The file's own number, such as "184A"; empty if the position has no coordinates.
  std::string label;
  char letter = 'X';
  /// Of the C-alpha atom. Predictors put their pLDDT there.
  float b_factor = 0;
};

/// Scored pairs of a chain or a complex.
struct ContactMap {
  int64_t length = 0;
  /// Empty if unknown; X for an unknown residue.
  std::string sequence;
  /// Each pair at most once, in any order and on any scale; a higher score is a likelier contact.
  /// Where distances are known, the pairs under 8 angstroms, at any separation, scored 1 - d / 16.
  std::vector<Contact> contacts;
  /// Of the file that it was read from.
  std::string format;
  /// Whether it claims that its pairs are the contacts, as a structure, distances, a binary matrix
  /// and pairs with one score do. Otherwise it only ranks them.
  bool complete = false;
  /// length x length, in angstroms, NaN where unknown. Empty unless it was read from a structure or
  /// from distances.
  std::vector<float> distances;
  /// One for each position if it was read from a structure; otherwise empty.
  std::vector<ModelResidue> residues;
  /// How many pairs the file marked as no contact, as a matrix does with 0. They are unlisted.
  int64_t zeros = 0;
  ChainLayout chains;
};

Query query_of(const ContactMap& map);

/// The pairs of a square matrix, scored by the mean of (i, j) and (j, i). NaN is an unlisted pair,
/// and so is zero unless some score is negative. Complete if the listed pairs have one score.
ContactMap map_from_matrix(const Tensor& matrix, const ChainLayout& chains = {});

/// Symmetric, [L, L], with a zero diagonal. Unlisted pairs get 0, or if any score is negative, a
/// value below them all.
Tensor matrix_from_map(const ContactMap& map);

/// Subtracts (mean of row i)(mean of row j) / (overall mean) from a symmetric host matrix. The
/// diagonal is left out of the means, and is zero in the result.
Tensor average_product_corrected(const Tensor& matrix);

/// The best `count` pairs at least `separation` apart, best first; equal scores rank by i, then j.
/// For showing: a figure should rest on candidates_of, which does not split a tie.
std::vector<Contact> top_contacts(const ContactMap& map, int64_t count,
                                  int separation = min_separation);

/// For maps made in memory: throws InputError unless the map keeps the rules above, has finite
/// scores, and is of this query.
void check_map(const ContactMap& map, const Query& query);

/// Which way a file's values run.
enum class Values {
  /// As the file's names and numbers show; where they do not, it is refused.
  automatic,
  /// Higher is likelier.
  scores,
  /// In angstroms, or in nanometres if the closest are under 1.
  distances,
  /// Lower is likelier.
  ranks
};

struct MapOptions {
  /// If known, the map is checked against it and numbered along it.
  Query query;
  /// The number that the file gives to the query's first residue, where its letters cannot tell.
  std::optional<int> first_number;
  /// Which chain of a structure or a complex to take, or which two, as in "A,B"; the best match if
  /// empty.
  std::string chain;
  Observer observer;
  /// "I,J,SCORE" or "I,J" for any table of pairs: names, or numbers from 1. A SCORE of 3-14 is the
  /// sum of those columns.
  std::string columns;
  Values values = Values::automatic;
};

/// Reads any contact list, matrix, distogram or structure, told apart by content. Throws
/// InputError.
ContactMap read_contact_map(const std::filesystem::path& path, const MapOptions& options = {});

/// The same from memory; `name` stands for the file in messages.
ContactMap parse_contact_map(std::string_view bytes, const std::string& name,
                             const MapOptions& options = {});

/// Throws InputError unless the name's extension is that of a format in which maps are written.
void check_map_extension(const std::filesystem::path& path);

/// Writes the format that the extension names. `remarks` go into the header of a CASP file.
/// write_map has more options.
void write_contact_map(const ContactMap& map, const std::filesystem::path& path,
                       const std::vector<std::string>& remarks = {});

}  // namespace contactnet
