#include <contactnet/data/formats/structure_placement.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/value_order.hpp>

namespace contactnet {
namespace {

using Chains = std::vector<const StructureChain*>;

constexpr double same_protein = 0.9;

std::string ids_of(const Chains& chains) {
  std::vector<std::string> ids;
  for (const StructureChain* chain : chains) ids.push_back(excerpt(chain->id));
  return fmt::format("{}", fmt::join(ids, ", "));
}

int64_t resolved_in(const ChainMatch& match) {
  return std::ssize(match.residue_at) - std::ranges::count(match.residue_at, -1);
}

/// For each position, its residue or null.
std::vector<const Residue*> residues_of(const PlacedStructure& placed) {
  std::vector<const Residue*> residues;
  for (const ChainMatch& match : placed) {
    for (const int index : match.residue_at) {
      residues.push_back(index < 0 ? nullptr : &match.chain->residues[index]);
    }
  }
  return residues;
}

/// The chains that are related to one of the query's, best first.
std::vector<ChainMatch> related_chains(const Chains& chains, std::string_view sequence,
                                       const std::string& name, const FileObserver& observer) {
  constexpr size_t longest_chain = 40'000;
  std::vector<ChainMatch> matches;
  for (const StructureChain* chain : chains) {
    if (chain->residues.size() > longest_chain)
      observer.fail(too_long(std::ssize(chain->residues)));
    ChainMatch match = align_chain(*chain, sequence);
    if (match.merit() > 0) matches.push_back(std::move(match));
  }
  if (matches.empty()) {
    observer.fail(fmt::format("no chain matches {}the query, which starts {}; chain {} starts {}",
                              name.empty() ? "" : "chain " + name + " of ", excerpt(sequence),
                              excerpt(chains[0]->id), excerpt(chains[0]->sequence())));
  }
  std::ranges::stable_sort(matches, std::greater(), &ChainMatch::merit);
  return matches;
}

/// -1 if the two share a residue, as they need not where a model joins both in one chain.
int64_t contacts_between(const ChainMatch& a, const ChainMatch& b) {
  int64_t contacts = 0;
  for (const int i : a.residue_at) {
    for (const int j : b.residue_at) {
      if (i < 0 || j < 0) continue;
      if (a.chain == b.chain && i == j) return -1;
      contacts += distance(a.chain->residues[i].beta, b.chain->residues[j].beta) < contact_distance;
    }
  }
  return contacts;
}

PlacedStructure closest_pair(const std::vector<ChainMatch>& firsts,
                             const std::vector<ChainMatch>& seconds, const FileObserver& observer) {
  const auto is_copy = [](const ChainMatch& match, const ChainMatch& best) {
    return match.identity() > best.identity() - 0.05 && 2 * match.merit() >= best.merit();
  };
  PlacedStructure closest;
  int64_t most = -1;
  for (const ChainMatch& first : firsts) {
    for (const ChainMatch& second : seconds) {
      if (!is_copy(first, firsts[0]) || !is_copy(second, seconds[0])) continue;
      const int64_t contacts = contacts_between(first, second);
      // Equivalent interfaces differ by a few contacts; the first of them is taken.
      if (contacts > most + most / 10) {
        most = contacts;
        closest = {first, second};
      }
    }
  }
  if (most < 0) {
    observer.fail(fmt::format("the query has two chains, and only chain {} matches them",
                              excerpt(firsts[0].chain->id)));
  }
  return closest;
}

void add_segments(const ChainMatch& match, int start, std::vector<MatchedSegment>& segments) {
  for (int position = 0; position < std::ssize(match.residue_at); ++position) {
    const int index = match.residue_at[position];
    if (index < 0) continue;
    const auto label = [&] { return match.chain->residues[index].label(); };
    const bool continues = position > 0 && index > 0 && match.residue_at[position - 1] == index - 1;
    if (!continues) {
      segments.push_back(
          {.first = start + position, .first_residue = label(), .chain = match.chain->id});
    }
    segments.back().last = start + position;
    segments.back().last_residue = label();
  }
}

/// Without letters to go by: a chain of the query's length, or all that the file has of its own.
Chains chains_without_query(const Structure& structure, const MapOptions& options,
                            const FileObserver& observer) {
  for (const StructureChain* chain : chains_named(structure, options.chain, observer)) {
    if (std::ssize(own_sequence(*chain)) == options.query.length) return {chain};
  }
  Chains chains = own_chains(structure, options.chain, observer);
  if (std::ssize(chains) > max_chains) {
    observer.warn(fmt::format("chain {} is taken; --map-chain chooses one or two of {}",
                              excerpt(chains[0]->id), ids_of(chains)));
    chains.resize(1);
  }
  return chains;
}

}  // namespace

Chains chains_named(const Structure& structure, const std::string& ids,
                    const FileObserver& observer) {
  Chains all;
  for (const StructureChain& chain : structure.chains) all.push_back(&chain);
  if (ids.empty()) return all;
  Chains named;
  for (const std::string& id : split_cells(ids, ',')) {
    const auto chain = std::ranges::find(all, id, &StructureChain::id);
    if (chain == all.end()) {
      observer.fail(fmt::format("there is no protein chain {}, only {}", excerpt(id), ids_of(all)));
    }
    named.push_back(*chain);
  }
  if (named.empty() || std::ssize(named) > max_chains) observer.fail("name one chain or two");
  return named;
}

Chains own_chains(const Structure& structure, const std::string& ids,
                  const FileObserver& observer) {
  if (!ids.empty()) return chains_named(structure, ids, observer);
  Chains different;
  for (const StructureChain& chain : structure.chains) {
    const auto is_copy_of = [&](const StructureChain* earlier) {
      if (chain.sequence() == earlier->sequence()) return true;
      if (std::ssize(earlier->residues) > max_length) return false;
      const size_t longer = std::max(chain.residues.size(), earlier->residues.size());
      if (2 * std::min(chain.residues.size(), earlier->residues.size()) < longer) return false;
      const ChainMatch match = align_chain(chain, earlier->sequence());
      return match.identity() >= 0.98 && 2 * static_cast<size_t>(match.identical) >= longer;
    };
    if (std::ssize(different) > max_chains || std::ranges::none_of(different, is_copy_of)) {
      different.push_back(&chain);
    }
  }
  return different;
}

Query query_of(const Chains& chains) {
  std::string sequence;
  std::vector<int64_t> lengths;
  for (const StructureChain* chain : chains) {
    const std::string letters = own_sequence(*chain);
    sequence += letters;
    lengths.push_back(std::ssize(letters));
  }
  return {.sequence = sequence, .length = std::ssize(sequence), .chains = ChainLayout(lengths)};
}

Alignment read_structure_sequence(const std::filesystem::path& path, const std::string& chains,
                                  const Observer& observer) {
  return parse_structure_sequence(read_input(path), path.string(), chains, observer);
}

Alignment parse_structure_sequence(std::string_view bytes, const std::string& name,
                                   const std::string& chains, const Observer& observer) {
  const FileObserver file{observer, name};
  const Structure structure = parse_structure(bytes, name);
  const Chains own = own_chains(structure, chains, file);
  if (std::ssize(own) > max_chains) {
    file.fail(
        "no more than two chains can be taken together; choose one or two with --map-chain, "
        "as in A,B, from " +
        ids_of(own));
  }
  if (chains.empty() && own.size() < structure.chains.size()) {
    file.note(
        fmt::format("of its {} chains, one copy of each is taken: {}; --map-chain A,B takes "
                    "any two",
                    structure.chains.size(), ids_of(own)));
  }
  const Query query = query_of(own);
  if (query.length > max_length) file.fail(too_long(query.length));
  return alignment_of(query);
}

PlacedStructure place_structure(const Structure& structure, const std::string& ids,
                                const Query& query, const FileObserver& observer) {
  const int64_t length = std::ssize(query.sequence);
  if (length > max_length) observer.fail(too_long(length));
  const Chains chains = chains_named(structure, ids, observer);
  const auto related = [&](int chain) {
    const int64_t start = std::min(length, query.chains.start(chain));
    const bool in_order = !ids.empty() && std::ssize(chains) == query.chains.count();
    return related_chains(
        in_order ? Chains{chains[chain]} : chains,
        std::string_view(query.sequence).substr(start, query.chains.end(chain, length) - start),
        query.chains.name(chain), observer);
  };
  const std::vector<ChainMatch> firsts = related(0);
  if (query.chains.count() == 1) return {firsts[0]};
  return closest_pair(firsts, related(1), observer);
}

NativeContacts native_of(const PlacedStructure& placed) {
  const std::vector<const Residue*> residues = residues_of(placed);
  const int64_t length = std::ssize(residues);
  NativeContacts native{length, std::vector(length * length, PairLabel::unknown),
                        std::vector<float>(length * length, NAN)};
  for (int64_t i = 0; i < length; ++i) {
    if (residues[i] == nullptr) continue;
    for (int64_t j = i; j < length; ++j) {
      if (residues[j] == nullptr) continue;
      const float apart = distance(residues[i]->beta, residues[j]->beta);
      native.distances[i * length + j] = native.distances[j * length + i] = apart;
      native.labels[i * length + j] = native.labels[j * length + i] =
          apart < contact_distance ? PairLabel::contact : PairLabel::apart;
    }
  }
  std::vector<int64_t> lengths;
  for (const ChainMatch& match : placed) {
    native.mapping.chain += (lengths.empty() ? "" : ",") + match.chain->id;
    native.mapping.resolved += resolved_in(match);
    native.mapping.identical += match.identical;
    add_segments(match, lengths.empty() ? 0 : static_cast<int>(lengths[0]),
                 native.mapping.segments);
    lengths.push_back(std::ssize(match.residue_at));
  }
  native.chains = ChainLayout(lengths);
  return native;
}

void report_placement(const PlacedStructure& placed, const FileObserver& observer) {
  for (const ChainMatch& match : placed) {
    const std::string id = excerpt(match.chain->id);
    if (match.conflicting > 0 && match.identity() < same_protein) {
      observer.warn(
          fmt::format("chain {} is only {:.0f}% identical to the query, so its contacts are those "
                      "of a relative",
                      id, 100 * match.identity()));
    }
    const int64_t without_beta = std::ranges::count_if(match.residue_at, [&](int index) {
      return index >= 0 && match.chain->residues[index].beta_missing;
    });
    if (10 * without_beta > resolved_in(match)) {
      observer.warn(
          fmt::format("{} residues have no C-beta atom; C-alpha stands in", without_beta));
    }
    if (2 * resolved_in(match) < std::ssize(match.residue_at)) {
      observer.warn(fmt::format("chain {} covers only {} of the query's {} residues", id,
                                resolved_in(match), match.residue_at.size()));
    }
  }
}

ContactMap map_from_structure(const Structure& structure, const MapOptions& options,
                              const FileObserver& observer) {
  Query query = options.query;
  PlacedStructure placed;
  if (query.sequence.empty()) {
    const Chains chains = chains_without_query(structure, options, observer);
    query = query_of(chains);
    if (query.length > max_length) observer.fail(too_long(query.length));
    for (const StructureChain* chain : chains) {
      placed.push_back(related_chains({chain}, own_sequence(*chain), "", observer)[0]);
    }
  } else {
    placed = place_structure(structure, options.chain, query, observer);
  }
  NativeContacts native = native_of(placed);
  observer.note(fmt::format("chain {} is read, which covers {} of {} residues",
                            excerpt(native.mapping.chain), native.mapping.resolved, native.length));
  report_placement(placed, observer);
  ContactMap map = map_from_distances(std::move(native.distances), native.length);
  map.sequence = without_gap_signs(query.sequence);
  map.format = structure.format;
  map.chains = native.chains;
  for (const Residue* residue : residues_of(placed)) {
    const std::string& id = placed[map.chains.chain_of(std::ssize(map.residues))].chain->id;
    map.residues.push_back(residue == nullptr ? ModelResidue{id}
                                              : ModelResidue{id, residue->label(), residue->letter,
                                                             residue->b_factor});
  }
  return map;
}

}  // namespace contactnet
