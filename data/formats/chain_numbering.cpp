#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include <contactnet/data/formats/map_numbering.hpp>
#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

/// For each of a list's chains, the query's chain that it is, or -1.
using Slots = std::vector<int>;

/// EVcouplings calls chain A the segment A_1.
bool goes_by(const ListedChain& chain, const std::string& name) {
  return chain.name == name || chain.name.starts_with(name + '_');
}

std::string names_of(const ContactList& list) {
  std::vector<std::string> names;
  names.reserve(list.chains.size());
  for (const ListedChain& chain : list.chains) names.push_back(excerpt(chain.name));
  return fmt::format("{}", fmt::join(names, ", "));
}

Slots slots_of(const ContactList& list, const std::vector<std::string>& wanted) {
  Slots slots;
  for (const ListedChain& chain : list.chains) {
    const auto name = std::ranges::find_if(wanted, [&](auto& one) { return goes_by(chain, one); });
    const int slot = name == wanted.end() ? -1 : static_cast<int>(name - wanted.begin());
    slots.push_back(std::ranges::count(slots, slot) > 0 ? -1 : slot);
  }
  return slots;
}

void keep_slots(ContactList& list, const Slots& slots, const FileObserver& observer) {
  std::erase_if(list.pairs, [&](const ListedPair& row) {
    return slots[row.chain_i] < 0 || slots[row.chain_j] < 0;
  });
  if (list.pairs.empty()) {
    observer.fail("it has no pairs within the chosen chains; it names " + names_of(list));
  }
}

/// The letters by number of the chain in a slot.
std::string letters_in(const ContactList& list, const Slots& slots, int slot) {
  const size_t chain = std::ranges::find(slots, slot) - slots.begin();
  return chain < slots.size() ? list.chains[chain].letters : "";
}

/// The number of a chain's first residue: the usual one, unless the letters fit only elsewhere.
int first_number_of(std::string_view letters, std::string_view sequence, int usual) {
  const auto fits = [&](int first) {
    for (int number = 0; number < std::ssize(letters); ++number) {
      if (!is_amino_acid(letters[number])) continue;
      const int position = number - first;
      if (position < 0 || position >= std::ssize(sequence) ||
          conflict(letters[number], sequence[position]))
        return false;
    }
    return true;
  };
  constexpr int fewest_letters = 6;
  if (sequence.empty() || fits(usual) ||
      std::ranges::count_if(letters, is_amino_acid) < fewest_letters)
    return usual;
  std::vector<int> fitting;
  const int highest = static_cast<int>(letters.size());
  for (int first = highest - static_cast<int>(sequence.size()); first < highest; ++first) {
    if (fits(first)) fitting.push_back(first);
  }
  return fitting.size() == 1 ? fitting[0] : usual;
}

/// From the query or the header, or else as far as the rows reach.
ChainLayout layout_of(const ContactList& list, const Slots& slots, const Query& query, int usual,
                      const FileObserver& observer) {
  if (query.chains.count() > 1) return query.chains;
  if (!list.chain_lengths.empty()) return ChainLayout(list.chain_lengths);
  std::vector<int64_t> reach(max_chains, 1);
  for (const ListedPair& row : list.pairs) {
    reach[slots[row.chain_i]] = std::max<int64_t>(reach[slots[row.chain_i]], row.i - usual + 1);
    reach[slots[row.chain_j]] = std::max<int64_t>(reach[slots[row.chain_j]], row.j - usual + 1);
  }
  if (!list.sequence.empty() && std::ssize(list.sequence) != reach[0] + reach[1]) {
    observer.fail(
        "it does not say where its first chain ends; give the query with --msa or --sequence "
        "AAA:BBB");
  }
  observer.note(fmt::format("it states no lengths; its last positions, {}, are taken for them",
                            fmt::join(reach, " and ")));
  return ChainLayout(reach);
}

ContactMap number_complex(ContactList list, const Slots& slots, MapOptions options,
                          const FileObserver& observer) {
  keep_slots(list, slots, observer);
  const int usual = options.first_number.value_or(list.first_number.value_or(1));
  const ChainLayout layout = layout_of(list, slots, options.query, usual, observer);
  const int64_t length = layout.lengths()[0] + layout.lengths()[1];
  const std::string& known = options.query.sequence;
  std::array<int, max_chains> first_numbers{};
  std::string joined(length + 1, 'X');
  for (int slot = 0; slot < max_chains; ++slot) {
    const std::string letters = letters_in(list, slots, slot);
    const std::string sequence =
        known.empty() ? "" : known.substr(layout.start(slot), layout.lengths()[slot]);
    first_numbers[slot] = options.first_number ? usual : first_number_of(letters, sequence, usual);
    for (int64_t k = 0; k < layout.lengths()[slot]; ++k) {
      const int64_t number = k + first_numbers[slot];
      if (number >= 0 && number < std::ssize(letters))
        joined[layout.start(slot) + k + 1] = letters[number];
    }
  }
  const auto join = [&](int& number, int slot, int line) {
    const int position = number - first_numbers[slot];
    if (position < 0 || position >= layout.lengths()[slot]) {
      throw InputError(observer.name, line,
                       fmt::format("position {} is not among the {} residues of chain {}", number,
                                   layout.lengths()[slot], layout.name(slot)));
    }
    number = static_cast<int>(layout.start(slot)) + position + 1;
  };
  for (ListedPair& row : list.pairs) {
    join(row.i, slots[row.chain_i], row.line);
    join(row.j, slots[row.chain_j], row.line);
  }
  if (!list.sequence.empty() && std::ssize(list.sequence) != length) {
    observer.fail(
        fmt::format("the map is of another sequence: it has {} residues and the two chains have {}",
                    list.sequence.size(), length));
  }
  list.chains = {{"", std::ranges::any_of(joined, is_amino_acid) ? joined : ""}};
  list.length = length;
  options.first_number = 1;
  ContactMap map = number_list(std::move(list), options, observer);
  if (map.length == length) map.chains = layout;
  return map;
}

/// GREMLIN's chains share one run of numbers.
void merge_chains(ContactList& list) {
  std::string letters;
  for (const ListedChain& chain : list.chains) {
    letters.resize(std::max(letters.size(), chain.letters.size()), 'X');
    for (size_t number = 0; number < chain.letters.size(); ++number) {
      if (chain.letters[number] != 'X') letters[number] = chain.letters[number];
    }
  }
  list.chains = {{"", letters}};
}

}  // namespace

ContactMap number_chains(ContactList list, const MapOptions& options,
                         const FileObserver& observer) {
  const Query& query = options.query;
  std::vector<std::string> wanted;
  if (!options.chain.empty()) wanted = split_cells(options.chain, ',');
  if (list.numbers_joined && wanted.size() != 1) {
    if (list.chains.size() > 1 && query.chains.count() == 1) {
      observer.warn("it is a complex, numbered straight through its chains; --map-chain takes one");
    }
    merge_chains(list);
  }
  if (list.chains.size() == 1 && list.chains[0].name.empty())
    return number_list(std::move(list), options, observer);

  const bool may_be_complex = query.chains.count() > 1 || query.sequence.empty();
  if (wanted.size() == 1 && query.chains.count() == 1) {
    const Slots slots = slots_of(list, wanted);
    keep_slots(list, slots, observer);
    list.chains = {{"", letters_in(list, slots, 0)}};
    const size_t chain = wanted[0] == "A" ? 0 : 1;
    if (!list.chain_lengths.empty() &&
        std::ssize(list.sequence) == list.chain_lengths[0] + list.chain_lengths[1]) {
      list.sequence =
          list.sequence.substr(chain * list.chain_lengths[0], list.chain_lengths[chain]);
    }
    if (!list.chain_lengths.empty()) list.length = list.chain_lengths[chain];
    return number_list(std::move(list), options, observer);
  }
  if (std::ssize(wanted) == max_chains && may_be_complex) {
    const Slots slots = slots_of(list, wanted);
    return number_complex(std::move(list), slots, options, observer);
  }
  const Slots usual = slots_of(list, {"A", "B"});
  const bool is_ours = list.has_prefixes && (list.chains.size() > 1 || !list.chain_lengths.empty());
  if (std::ranges::count(usual, -1) == 0 && may_be_complex &&
      (query.chains.count() > 1 || is_ours)) {
    return number_complex(std::move(list), usual, options, observer);
  }
  if (list.chains.size() == 1) return number_list(std::move(list), options, observer);
  const auto of_other = [&](const ListedPair& row) { return row.chain_i != 0 || row.chain_j != 0; };
  const auto first = std::ranges::find_if(list.pairs, of_other);
  throw InputError(observer.name, first == list.pairs.end() ? 1 : first->line,
                   fmt::format("the pairs are of several chains of a complex: {}; choose one with "
                               "--map-chain, or two, as in A,B, with a query of both",
                               names_of(list)));
}

}  // namespace contactnet
