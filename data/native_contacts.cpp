#include <contactnet/data/native_contacts.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/map_readers.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/structure_placement.hpp>
#include <contactnet/data/selection.hpp>

namespace contactnet {
namespace {

constexpr std::string_view ask_for_sequence = "give the query with --msa or --sequence";

NativeContacts native_from_distances(const ContactMap& map) {
  NativeContacts native{.length = map.length, .distances = map.distances, .chains = map.chains};
  for (const float apart : map.distances) {
    native.labels.push_back(std::isnan(apart)          ? PairLabel::unknown
                            : apart < contact_distance ? PairLabel::contact
                                                       : PairLabel::apart);
  }
  native.mapping.resolved = map.length;
  return native;
}

NativeContacts native_from_list(const ContactMap& list, const FileObserver& observer) {
  const int64_t length = list.length;
  if (length > max_length) observer.fail(too_long(length));
  NativeContacts native{length, std::vector(length * length, PairLabel::apart)};
  const auto set = [&](int64_t i, int64_t j, PairLabel label) {
    native.labels[i * length + j] = native.labels[j * length + i] = label;
  };
  // A list without neighbours, which always touch, has left out the near pairs.
  int64_t nearest = min_separation;
  for (const auto& [i, j, score] : list.contacts) {
    if (score != 0 && score != 1 && (!list.complete || has_one_score(list.contacts))) {
      observer.fail(
          fmt::format("the pair ({}, {}) has the score {}, so this is a prediction; give a "
                      "structure, or true contacts with scores of 1",
                      i + 1, j + 1, score));
    }
    if (score == 0) continue;
    set(i, j, PairLabel::contact);
    nearest = std::min<int64_t>(nearest, list.chains.separation(i, j));
  }
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i; j < length && list.chains.separation(i, j) < nearest; ++j) {
      set(i, j, PairLabel::unknown);
    }
  }
  native.mapping.resolved = length;
  native.chains = list.chains;
  return native;
}

/// How many of the pairs are contacts once both positions are moved by `shift`.
int contacts_after_shift(const std::vector<Contact>& pairs, const NativeContacts& native,
                         int shift) {
  return static_cast<int>(std::ranges::count_if(pairs, [&](const Contact& pair) {
    return pair.i + shift >= 0 && pair.j + shift < native.length &&
           native.label(pair.i + shift, pair.j + shift) == PairLabel::contact;
  }));
}

/// How the map's best pairs fit the native as it lies, and at the best other register.
std::pair<int, int> register_support(const ContactMap& map, const NativeContacts& native) {
  const std::vector<Contact> top = top_contacts(map, map.length);
  int elsewhere = 0;
  for (int shift = 1; shift < native.length; ++shift) {
    elsewhere = std::max({elsewhere, contacts_after_shift(top, native, shift),
                          contacts_after_shift(top, native, -shift)});
  }
  return {contacts_after_shift(top, native, 0), elsewhere};
}

/// Without letters, equal lengths are good evidence, and stand unless the pairs speak clearly
/// against them. Residue numbers are poor evidence, and stand only if the pairs speak for them.
NativeContacts place_without_sequence(const std::vector<const StructureChain*>& chains,
                                      const ContactMap& map, const FileObserver& observer) {
  if (map.length > max_length) observer.fail(too_long(map.length));
  const auto clearly_more = [](int a, int b) { return a >= b + 5 && a >= 1.25 * b; };
  for (const StructureChain* chain : chains) {
    for (const std::string& sequence : {own_sequence(*chain), chain->sequence()}) {
      if (std::ssize(sequence) != map.length) continue;
      const PlacedStructure placed{align_chain(*chain, sequence)};
      NativeContacts native = native_of(placed);
      const auto [here, elsewhere] = register_support(map, native);
      if (clearly_more(elsewhere, 2 * here) ||
          (10 * elsewhere > 3 * map.length && clearly_more(elsewhere, here)))
        continue;
      observer.warn(
          fmt::format("the map names no residues; it is taken to follow chain {}, which "
                      "has as many. To check that, {}",
                      excerpt(chain->id), ask_for_sequence));
      report_placement(placed, observer);
      return native;
    }
  }
  for (const StructureChain* chain : chains) {
    const PlacedStructure placed{match_by_numbers(*chain, std::string(map.length, 'X'), 1)};
    NativeContacts native = native_of(placed);
    const auto [here, elsewhere] = register_support(map, native);
    if (!clearly_more(here, elsewhere)) continue;
    observer.warn(
        fmt::format("the map names no residues; chain {} is placed by its own numbers, "
                    "which fit the map's pairs better than any shift. To check that, {}",
                    excerpt(chain->id), ask_for_sequence));
    report_placement(placed, observer);
    return native;
  }
  observer.fail(
      fmt::format("the map names no residues, and neither the length nor the numbers of a "
                  "chain fit its {} positions; {}",
                  map.length, ask_for_sequence));
}

NativeContacts parse_truth(std::string_view bytes, const std::string& name, const Query& query,
                           const ContactMap* map, const NativeOptions& options) {
  const FileObserver observer{options.observer, name};
  const FileKind kind = kind_of(bytes, name);
  if (kind == FileKind::contacts) {
    const MapOptions list_options{
        .query = query, .chain = options.chain, .observer = options.observer};
    const ContactMap truth = read_any_map(bytes, list_options, observer);
    // A list of the close pairs alone says that the others are apart.
    const bool has_far_pairs =
        std::ranges::any_of(truth.distances, [](float apart) { return apart > contact_distance; });
    return has_far_pairs ? native_from_distances(truth) : native_from_list(truth, observer);
  }
  const Structure structure = parse_structure(bytes, name);
  if (query.sequence.empty()) {
    if (map != nullptr && map->chains.count() == 1) {
      return place_without_sequence(chains_named(structure, options.chain, observer), *map,
                                    observer);
    }
    observer.fail(fmt::format("a structure is placed by its sequence; {}", ask_for_sequence));
  }
  const PlacedStructure placed = place_structure(structure, options.chain, query, observer);
  report_placement(placed, observer);
  return native_of(placed);
}

}  // namespace

NativeContacts read_native(const std::filesystem::path& path, const Query& query,
                           const NativeOptions& options) {
  return parse_truth(read_input(path), path.string(), query, nullptr, options);
}

NativeContacts read_native(const std::filesystem::path& path, const ContactMap& map,
                           const NativeOptions& options) {
  return parse_native(read_input(path), path.string(), map, options);
}

NativeContacts parse_native(std::string_view bytes, const std::string& name, const ContactMap& map,
                            const NativeOptions& options) {
  return parse_truth(bytes, name, query_of(map), &map, options);
}

}  // namespace contactnet
