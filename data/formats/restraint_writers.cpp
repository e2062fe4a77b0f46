#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <contactnet/data/formats/map_writers.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {
namespace {

/// The atom that stands for a residue in another program.
struct Site {
  /// Empty where any chain will do.
  std::string chain;
  /// With its insertion code.
  std::string number;
  /// C-alpha for glycine, and for an unknown residue, which might be one.
  std::string_view atom;
  /// How much farther from a partner the atom may be than the C-beta that it stands in for.
  float slack = 0;
};

struct Link {
  Site first;
  Site second;
  /// From 0 for the best pairs.
  size_t tier = 0;

  float upper_bound() const { return contact_distance + first.slack + second.slack; }
};

/// The nearest that two residues' C-beta atoms come.
constexpr float lower_bound = 3.5F;

struct Tier {
  std::string_view name;
  std::string_view colour;
};

/// Thirds of the list, best first.
constexpr std::array<Tier, 3> tiers = {
    {{"contacts_best", "0f1973"}, {"contacts_middle", "2f7fc1"}, {"contacts_last", "9ccbe8"}}};

Site site_of(const ContactMap& map, int position) {
  constexpr float bond_length = 1.5F;
  Site site{map.chains.name(map.chains.chain_of(position)),
            std::to_string(map.chains.number(position))};
  char letter = map.sequence.empty() ? 'X' : map.sequence[position];
  if (!map.residues.empty()) {
    const ModelResidue& residue = map.residues[position];
    // A chain's id is a user's text, and must not become a command.
    const bool is_word = plain_name(residue.chain).size() == residue.chain.size();
    site = {is_word ? residue.chain : "", residue.label};
    letter = residue.letter;
  }
  site.atom = is_amino_acid(letter) && letter != 'G' ? "CB" : "CA";
  site.slack = is_amino_acid(letter) ? 0 : bond_length;
  return site;
}

/// Best first, without the pairs that the numbering structure lacks.
std::vector<Link> links_of(const ContactMap& map) {
  const std::vector<Contact> pairs = top_contacts(map, std::ssize(map.contacts), 1);
  std::vector<Link> links;
  for (size_t k = 0, first_of_tie = 0; k < pairs.size(); ++k) {
    if (pairs[k].score != pairs[first_of_tie].score) first_of_tie = k;
    Link link{site_of(map, pairs[k].i), site_of(map, pairs[k].j),
              first_of_tie * tiers.size() / pairs.size()};
    if (!link.first.number.empty() && !link.second.number.empty()) links.push_back(std::move(link));
  }
  return links;
}

}  // namespace

std::string format_pymol(const ContactMap& map, const MapOutput&) {
  const auto atom = [](const Site& site) {
    // A bare minus sign would open a range.
    return fmt::format("contact_atoms and {}resi {}{}",
                       site.chain.empty() ? "" : "chain " + site.chain + " and ",
                       site.number.starts_with('-') ? "\\" : "", site.number);
  };
  const std::vector<Link> links = links_of(map);
  const bool names_chains = !links.empty() && !links[0].first.chain.empty();
  std::string text = fmt::format(
      "# Contacts from contactnet. Load the structure, then run this script.\n"
      "select contact_atoms, ({} (first polymer.protein)) and (name CB or (name CA and resn GLY)) "
      "and alt \"\"+A\n",
      names_chains ? "byobject" : "bychain");
  for (const Link& link : links) {
    text += fmt::format("distance {}, {}, {}\n", tiers[link.tier].name, atom(link.first),
                        atom(link.second));
  }
  for (size_t tier = 0; tier < tiers.size(); ++tier) {
    if (std::ranges::count(links, tier, &Link::tier) == 0) continue;
    text += fmt::format("color 0x{1}, {0}\nhide labels, {0}\nset dash_gap, 0, {0}\n",
                        tiers[tier].name, tiers[tier].colour);
  }
  return text + "delete contact_atoms\n";
}

std::string format_chimerax(const ContactMap& map, const MapOutput&) {
  const auto atom = [](const Site& site) {
    return fmt::format("#1{}{}:{}@{}", site.chain.empty() ? "" : "/", site.chain, site.number,
                       site.atom);
  };
  std::string text = "# Contacts from contactnet. Open the structure, then this script.\n";
  for (const Link& link : links_of(map)) {
    text += fmt::format("pbond {} {} reveal true color #{} dashes 0 name {}\n", atom(link.first),
                        atom(link.second), tiers[link.tier].colour, tiers[link.tier].name);
  }
  return text;
}

std::string format_rosetta(const ContactMap& map, const MapOutput&) {
  const auto atom = [](const Site& site) {
    const bool is_nameable = is_digit(site.number.back()) && site.chain.size() <= 1 &&
                             std::ranges::all_of(site.chain, is_letter);
    if (!is_nameable) {
      throw InputError(
          fmt::format("Rosetta's constraints cannot name residue {} of chain {}; "
                      "renumber the structure",
                      site.number, excerpt(site.chain)));
    }
    return fmt::format("{} {}{}", site.atom, site.number, site.chain);
  };
  std::string text;
  for (const Link& link : links_of(map)) {
    text += fmt::format("AtomPair {} {} BOUNDED {:.1f} {:.1f} 1.0 0.5 contact\n", atom(link.first),
                        atom(link.second), lower_bound, link.upper_bound());
  }
  return text;
}

std::string format_cns(const ContactMap& map, const MapOutput&) {
  constexpr float typical = 6;
  const auto atom = [&](const Site& site) {
    const bool has_segment = map.chains.count() > 1 && !site.chain.empty();
    return fmt::format("({}resid {} and name {})",
                       has_segment ? "segid " + site.chain + " and " : "", site.number, site.atom);
  };
  std::string text;
  for (const Link& link : links_of(map)) {
    text += fmt::format("assign {} {} {:.1f} {:.1f} {:.1f}\n", atom(link.first), atom(link.second),
                        typical, typical - lower_bound, link.upper_bound() - typical);
  }
  return text;
}

}  // namespace contactnet
