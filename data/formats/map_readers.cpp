#include <contactnet/data/formats/map_readers.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/data/formats/format_table.hpp>
#include <contactnet/data/formats/map_numbering.hpp>
#include <contactnet/data/formats/structure_placement.hpp>

namespace contactnet {

ContactMap read_pair_list(std::string_view bytes, const MapOptions& options,
                          const FileObserver& observer) {
  ContactList list = read_contact_list({bytes, observer.name}, options.columns, observer);
  std::vector<Contact> rows;
  rows.reserve(list.pairs.size());
  for (const ListedPair& row : list.pairs) {
    const auto [i, j] = std::minmax(row.i, row.j);
    if (i != j && row.chain_i == row.chain_j) rows.push_back({i, j, row.score});
  }
  list.clues.best_first = std::ranges::is_sorted(list.pairs, std::greater(), &ListedPair::score);
  const ValueOrder order = order_of(rows, list.clues, options.values, observer);
  // Of a repeated pair's rows, the highest is kept.
  for (ListedPair& row : list.pairs) row.score *= order.sign();
  const bool claims_complete = list.complete;
  const int64_t distant = list.distant;
  ContactMap map = number_chains(std::move(list), options, observer);
  map.zeros = distant;
  if (order.values == Values::scores) {
    // A binary matrix may be written as a list.
    std::vector<Contact> listed = map.contacts;
    std::erase_if(listed, [](const Contact& pair) { return pair.score == 0; });
    if (listed.empty() || (has_one_score(listed) && listed[0].score == 1)) {
      map.zeros += std::ssize(map.contacts) - std::ssize(listed);
      map.contacts = std::move(listed);
    }
  }
  map.complete = claims_complete || has_one_score(map.contacts);
  return scored_by(order, std::move(map), observer);
}

ContactMap read_structure_map(std::string_view bytes, const MapOptions& options,
                              const FileObserver& observer) {
  return map_from_structure(parse_structure(bytes, observer.name), options, observer);
}

ContactMap read_any_map(std::string_view bytes, const MapOptions& options,
                        const FileObserver& observer) {
  const Format& format = format_of(bytes, observer.name);
  if (format.kind == FileKind::profile && options.columns.empty()) {
    observer.fail("this is a profile, not a contact map");
  }
  // Any other text may be a table of a rare layout.
  const auto read = format.read_map == nullptr ? read_pair_list : format.read_map;
  ContactMap map = read(bytes, options, observer);
  if (map.contacts.empty()) observer.fail("it holds no contacts");
  return fit_to_query(std::move(map), options.query, observer);
}

ContactMap parse_contact_map(std::string_view bytes, const std::string& name,
                             const MapOptions& options) {
  const FileObserver observer{options.observer, name};
  ContactMap map = read_any_map(bytes, options, observer);
  if (map.contacts.size() > 1 && map.distances.empty() && has_one_score(map.contacts)) {
    observer.warn(fmt::format("all {} of its scores are equal, so every pair is taken as a contact",
                              map.contacts.size()));
  }
  return map;
}

ContactMap read_contact_map(const std::filesystem::path& path, const MapOptions& options) {
  return parse_contact_map(read_input(path), path.string(), options);
}

}  // namespace contactnet
