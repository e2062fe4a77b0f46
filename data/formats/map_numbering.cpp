#include <contactnet/data/formats/map_numbering.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {
namespace {

/// The query's own numbering first.
std::vector<Numbering> numberings_of(const Query& query) {
  std::vector<Numbering> numberings{{"the query's residues", std::vector<int>(query.length)}};
  std::iota(numberings[0].positions.begin(), numberings[0].positions.end(), 0);
  numberings.insert(numberings.end(), query.other_numberings.begin(), query.other_numberings.end());
  return numberings;
}

/// Whether the letters, laid on the numbering from `start`, are the query's.
bool letters_fit(std::string_view letters, const Numbering& numbering, int64_t start,
                 const Query& query) {
  for (size_t k = 0; k < letters.size() && !query.sequence.empty(); ++k) {
    const int position = numbering.positions[start + k];
    if (position < 0 ? is_amino_acid(letters[k]) : conflict(letters[k], query.sequence[position])) {
      return false;
    }
  }
  return true;
}

/// Moves each position p to positions[p], and drops the pairs that have no place.
void renumber(ContactMap& map, std::span<const int> positions, int64_t length) {
  if (!map.distances.empty()) {
    std::vector<float> moved(length * length, NAN);
    for (int64_t k = 0; k < std::ssize(map.distances); ++k) {
      const int i = positions[k / map.length];
      const int j = positions[k % map.length];
      if (i >= 0 && j >= 0) moved[i * length + j] = map.distances[k];
    }
    map.distances = std::move(moved);
  }
  for (Contact& contact : map.contacts) {
    contact.i = positions[contact.i];
    contact.j = positions[contact.j];
  }
  std::erase_if(map.contacts, [](const Contact& pair) { return pair.i < 0 || pair.j < 0; });
}

void adopt_query(ContactMap& map, const Query& query) {
  const bool knows_better =
      std::ssize(map.sequence) == query.length &&
      (query.sequence.empty() || (is_stand_in(query) && !contains(map.sequence, "X")));
  if (!knows_better) map.sequence = without_gap_signs(query.sequence);
  map.length = query.length;
  if (map.chains.count() == 1 || !query.sequence.empty()) map.chains = query.chains;
}

/// One place where a file's letters agree with the query's.
struct Placement {
  const Numbering* numbering = nullptr;
  /// Where the first of the letters falls in the numbering.
  int64_t start = 0;

  std::span<const int> positions(size_t count) const {
    return std::span(numbering->positions).subspan(start, count);
  }
};

/// The only place where the letters fit. If there are several, one of the likely starts settles it.
std::optional<Placement> locate(std::string_view letters, const std::vector<Numbering>& numberings,
                                std::initializer_list<int64_t> likely_starts, const Query& query,
                                const FileObserver& observer) {
  if (query.sequence.empty()) return std::nullopt;
  std::vector<Placement> fits;
  for (const Numbering& numbering : numberings) {
    for (int64_t start = 0; start + letters.size() <= numbering.positions.size(); ++start) {
      if (letters_fit(letters, numbering, start, query)) fits.push_back({&numbering, start});
    }
  }
  for (const int64_t start : likely_starts) {
    const auto likely = std::ranges::find(fits, start, &Placement::start);
    if (likely != fits.end()) return *likely;
  }
  // Fewer letters than this fit somewhere by chance.
  constexpr int fewest_letters = 6;
  if (fits.empty() || std::ranges::count_if(letters, is_amino_acid) < fewest_letters) {
    return std::nullopt;
  }
  const std::span<const int> first = fits[0].positions(letters.size());
  for (const Placement& fit : fits) {
    if (!std::ranges::equal(fit.positions(letters.size()), first)) {
      observer.fail(
          "its residues fit the query in several places; give its numbering with --first-number");
    }
  }
  return fits[0];
}

/// One score for a pair that is listed several times: of the rows whose cutoff is nearest to a
/// contact's, the highest in each direction, and the mean of the two directions.
float merged_score(std::span<const ListedPair> rows, int64_t& repeats) {
  const auto miss = [](const ListedPair& row) { return std::abs(row.cutoff - contact_distance); };
  const float least_miss = miss(std::ranges::min(rows, {}, miss));
  std::optional<float> best[2];
  for (const ListedPair& row : rows) {
    if (miss(row) != least_miss) continue;
    std::optional<float>& score = best[row.i < row.j];
    repeats += score && *score != row.score;
    score = std::max(score.value_or(row.score), row.score);
  }
  return best[0] && best[1] ? *best[0] / 2 + *best[1] / 2 : best[0] ? *best[0] : *best[1];
}

std::pair<int, int> pair_of(const ListedPair& row) {
  return std::minmax(row.i, row.j);
}

/// Positions are small numbers, so two counting sorts are much quicker than comparing.
void sort_by_pair(std::vector<ListedPair>& rows) {
  if (rows.empty()) return;
  std::vector<ListedPair> sorted(rows.size());
  for (const auto position : {&std::pair<int, int>::second, &std::pair<int, int>::first}) {
    const auto key = [&](const ListedPair& row) { return pair_of(row).*position; };
    const auto [lowest, highest] = std::ranges::minmax(rows, {}, key);
    std::vector<size_t> starts(key(highest) - key(lowest) + 2);
    for (const ListedPair& row : rows) ++starts[key(row) - key(lowest) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const ListedPair& row : rows) sorted[starts[key(row) - key(lowest)]++] = row;
    rows.swap(sorted);
  }
}

/// The pairs counted from `first_number`, each once and without the diagonal.
std::vector<Contact> distinct_pairs(std::vector<ListedPair>& rows, int first_number,
                                    const FileObserver& observer) {
  sort_by_pair(rows);
  std::vector<Contact> contacts;
  int64_t repeats = 0;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto [i, j] = pair_of(*first);
    const auto end =
        std::find_if(first, rows.end(), [&](auto& row) { return pair_of(row) != pair_of(*first); });
    if (i != j) {
      contacts.push_back({i - first_number, j - first_number, merged_score({first, end}, repeats)});
    }
    first = end;
  }
  if (repeats > 0) {
    observer.warn(
        fmt::format("{} rows repeat a pair with another score; the highest is kept", repeats));
  }
  return contacts;
}

std::pair<int, int> number_range(const ContactList& list) {
  std::pair range(list.pairs[0].i, list.pairs[0].i);
  for (const ListedPair& row : list.pairs) {
    range = {std::min({range.first, row.i, row.j}), std::max({range.second, row.i, row.j})};
  }
  return range;
}

void check_range(const ContactList& list, int first_number, int64_t length, const Query& query,
                 const FileObserver& observer) {
  for (const ListedPair& row : list.pairs) {
    for (const int number : {row.i, row.j}) {
      if (number < first_number) {
        throw InputError(observer.name, row.line,
                         fmt::format("position {} is before the first, {}; if the file counts from "
                                     "{}, give --first-number {}",
                                     number, first_number, number, number));
      }
      if (number - first_number < length) continue;
      const std::string advice =
          query.first_number != first_number
              ? fmt::format("if it follows the query's name, give --first-number {}",
                            query.first_number)
              : "the map is of another sequence, or is numbered otherwise (see --first-number)";
      throw InputError(observer.name, row.line,
                       fmt::format("position {} is past the end of the {} residues; {}", number,
                                   length, advice));
    }
  }
}

/// For a list whose rows name their residues.
std::optional<ContactMap> number_by_letters(ContactList& list, const Query& query,
                                            const FileObserver& observer) {
  const auto [lowest, highest] = number_range(list);
  list.chains[0].letters.resize(highest + 1, 'X');
  const std::string_view letters = std::string_view(list.chains[0].letters).substr(lowest);
  const std::vector<Numbering> numberings = numberings_of(query);
  const auto place = locate(letters, numberings, {lowest - 1, int64_t{lowest} - query.first_number},
                            query, observer);
  if (!place) return std::nullopt;
  const int64_t first_number = lowest - place->start;
  if (first_number != 1 || place->numbering != numberings.data()) {
    observer.note(
        fmt::format("its letters show that it counts {} from {}; renumbered along the query",
                    place->numbering->name, first_number));
  }
  ContactMap map{.contacts = distinct_pairs(list.pairs, lowest, observer), .format = list.format};
  renumber(map, place->positions(letters.size()), query.length);
  adopt_query(map, query);
  return map;
}

/// The number of the first position, where the letters of a query have not settled it.
int assumed_first_number(const ContactList& list, const MapOptions& options,
                         const FileObserver& observer) {
  if (options.first_number) return *options.first_number;
  if (list.first_number) {
    observer.note(fmt::format("it counts from {}; renumbered from 1", *list.first_number));
    return *list.first_number;
  }
  if (list.chains[0].letters.empty()) return 1;
  const auto [lowest, highest] = number_range(list);
  if (lowest == 0) {
    observer.note("it counts from 0; renumbered from 1");
    return 0;
  }
  // So that a refusal names a residue that really differs.
  const bool follows_name = highest > options.query.length && lowest >= options.query.first_number;
  return follows_name ? options.query.first_number : 1;
}

/// The length of the chain that the list is about.
int64_t listed_length(const ContactList& list, int first_number, const Query& query) {
  if (!list.sequence.empty()) return std::ssize(list.sequence);
  if (list.length > 0) return list.length;
  const int64_t reach = int64_t{number_range(list).second} - first_number + 1;
  const auto ends_there = [&](const Numbering& n) { return std::ssize(n.positions) == reach; };
  const bool counts_columns =
      reach > query.length && std::ranges::any_of(query.other_numberings, ends_there);
  return query.length == 0 || counts_columns ? reach : query.length;
}

/// The letters that the rows give, along the chain, checked against the header's sequence.
std::string listed_sequence(const ContactList& list, int first_number, int64_t length,
                            const FileObserver& observer) {
  if (list.chains[0].letters.empty()) return without_gap_signs(list.sequence);
  std::string letters(length, 'X');
  for (int64_t number = std::max(first_number, 0); number < std::ssize(list.chains[0].letters);
       ++number) {
    if (number - first_number < length)
      letters[number - first_number] = list.chains[0].letters[number];
  }
  if (list.sequence.empty()) return letters;
  if (first_difference(letters, length, Query::of_sequence(list.sequence))) {
    observer.fail("the residues in its rows are not those of the sequence in its header");
  }
  return without_gap_signs(list.sequence);
}

}  // namespace

ContactMap number_list(ContactList list, const MapOptions& options, const FileObserver& observer) {
  const Query& query = options.query;
  if (!list.chains[0].letters.empty() && !options.first_number) {
    if (auto map = number_by_letters(list, query, observer)) return *map;
  }
  const int first_number = assumed_first_number(list, options, observer);
  const int64_t length = std::max<int64_t>(listed_length(list, first_number, query), 0);
  ContactMap map{.length = length,
                 .sequence = listed_sequence(list, first_number, length, observer),
                 .format = list.format};
  // Another sequence is the likelier cause of a position out of range, and the better message.
  if (!map.sequence.empty()) fit_to_query(map, query, {{}, observer.name});
  check_range(list, first_number, length, query, observer);
  map.contacts = distinct_pairs(list.pairs, first_number, observer);
  if (query.length == 0 && list.length == 0 && list.sequence.empty()) {
    observer.note(
        fmt::format("it states no length; its last position, {}, is taken for it", length));
  }
  if (map.sequence.empty() && length == query.length && !query.other_numberings.empty()) {
    observer.note("it names no residues; its positions are taken to count the query's");
  }
  return fit_to_query(std::move(map), query, observer);
}

ContactMap fit_to_query(ContactMap map, const Query& query, const FileObserver& observer) {
  if (query.length == 0) return map;
  if (map.chains.count() > 1 && query.chains.count() > 1 && map.chains != query.chains) {
    observer.fail(fmt::format(
        "the map is of another complex: its chains have {} residues, and the query's {}",
        fmt::join(map.chains.lengths(), " and "), fmt::join(query.chains.lengths(), " and ")));
  }
  const std::optional<std::string> difference = first_difference(map.sequence, map.length, query);
  if (difference) {
    const std::vector<Numbering> numberings = numberings_of(query);
    const auto whole = std::ranges::find_if(numberings, [&](const Numbering& numbering) {
      return std::ssize(numbering.positions) == map.length &&
             letters_fit(map.sequence, numbering, 0, query);
    });
    const std::optional<Placement> place =
        whole != numberings.end() ? Placement{&*whole}
        : map.sequence.empty()    ? std::nullopt
                                  : locate(map.sequence, numberings, {}, query, observer);
    if (!place) observer.fail("the map is of another sequence: " + *difference);
    observer.warn(fmt::format("its {} positions are {} {} to {}; renumbered along the query",
                              map.length, place->numbering->name, place->start + 1,
                              place->start + map.length));
    renumber(map, place->positions(map.length), query.length);
    map.sequence.clear();
  }
  adopt_query(map, query);
  return map;
}

}  // namespace contactnet
