#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <contactnet/data/contact_map.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// How long a list of pairs is: a number, or a multiple of the query's length L.
struct ListSize {
  double factor = 1;
  int64_t divisor = 1;
  bool per_residue = true;

  static constexpr ListSize pairs(int64_t count) { return {static_cast<double>(count), 1, false}; }
  static constexpr ListSize all() { return pairs(std::numeric_limits<int64_t>::max()); }
  /// From 50, L, L/5, 2L, 1.5L or all. Throws InputError.
  static ListSize parse(std::string_view text);

  /// Rounded down.
  int64_t of(int64_t length) const;
  std::string text() const;
  bool operator==(const ListSize&) const = default;
};

/// A stretch of the query, as users write it: 10-80, or in a complex B5-B40 or A90-B20.
class Region {
 public:
  /// Throws InputError.
  static Region parse(std::string_view text);

  /// The first position, from 0, and the one after the last. Throws InputError if the query does
  /// not hold them.
  std::pair<int64_t, int64_t> positions(int64_t length, const ChainLayout& chains) const;
  const std::string& text() const { return text_; }

 private:
  struct End {
    /// -1 if none is named.
    int chain = -1;
    int64_t number = 0;
  };

  std::string text_;
  End first_;
  End last_;
};

/// Which of a map's pairs to take.
struct PairSelection {
  std::optional<ListSize> top;
  /// The least separation; min_separation if not given.
  std::optional<int> separation;
  /// Both residues lie in it, and L is its length.
  std::optional<Region> region;

  bool empty() const { return !top && !separation && !region; }
  /// Differs between selections that differ.
  std::string text() const;
};

/// The pairs by which a map is judged. Where the list's end falls inside a tie, the whole tie is
/// here, and each of its pairs counts by the share that fits.
struct Candidates {
  /// Best first; equal scores by i, then j.
  std::vector<Contact> pairs;
  /// One for each pair, above 0 and up to 1.
  std::vector<float> shares;
  /// The sum of the shares.
  int64_t count = 0;

  /// The shorter list of the best `shorter`.
  Candidates first(int64_t shorter) const;
};

/// The selected pairs that `admits`, if given, lets in. Without `top`, they are all of a complete
/// map's and the top L of a ranked one's. Throws InputError for a region outside the map.
Candidates candidates_of(const ContactMap& map, const PairSelection& selection = {},
                         const std::function<bool(const Contact&)>& admits = {});

/// The map with only the selected pairs, for writing: a tie is cut by i, then j, and without `top`
/// the list has no limit. An empty selection keeps every pair.
ContactMap select_pairs(ContactMap map, const PairSelection& selection);

/// False if there are no pairs.
bool has_one_score(std::span<const Contact> pairs);

}  // namespace contactnet
