#include <contactnet/data/structure.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <gemmi/resinfo.hpp>
#include <map>
#include <optional>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/structure_records.hpp>

namespace contactnet {
namespace {

/// Simulation packages name residues by their protonation, and gemmi's table lacks these.
constexpr std::pair<std::string_view, char> force_field_names[] = {
    {"HID", 'H'}, {"HIE", 'H'}, {"HIP", 'H'}, {"HSD", 'H'}, {"HSE", 'H'}, {"HSP", 'H'},
    {"CYX", 'C'}, {"CYM", 'C'}, {"ASH", 'D'}, {"GLH", 'E'}, {"LYN", 'K'}};

const gemmi::Atom* atom_named(const gemmi::Residue& residue, const std::string& name) {
  const auto atom = std::ranges::find(residue.atoms, name, &gemmi::Atom::name);
  constexpr double farthest = 1e6;
  if (atom == residue.atoms.end() || !(atom->pos.length() < farthest)) return nullptr;
  return atom->occ <= 0 && atom->pos.length() == 0 ? nullptr : &*atom;
}

Point point_of(const gemmi::Atom& atom) {
  return {static_cast<float>(atom.pos.x), static_cast<float>(atom.pos.y),
          static_cast<float>(atom.pos.z)};
}

std::optional<SourceResidue> amino_acid_of(gemmi::Residue& residue) {
  const gemmi::Atom* const alpha = atom_named(residue, "CA");
  const std::optional<char> letter = letter_of(residue.name);
  const bool is_ligand =
      residue.het_flag == 'H' && residue.entity_type == gemmi::EntityType::NonPolymer;
  const bool has_backbone =
      atom_named(residue, "N") != nullptr && atom_named(residue, "C") != nullptr;
  if (alpha == nullptr || is_ligand || (!letter && !has_backbone)) return std::nullopt;
  const gemmi::Atom* const beta = letter == 'G' ? alpha : atom_named(residue, "CB");
  return SourceResidue{{.letter = letter.value_or('X'),
                        .number = residue.seqid.num.has_value() ? *residue.seqid.num : 0,
                        .insertion = residue.seqid.icode,
                        .alpha = point_of(*alpha),
                        .beta = point_of(beta == nullptr ? *alpha : *beta),
                        .beta_missing = beta == nullptr,
                        .b_factor = alpha->b_iso},
                       &residue,
                       alpha->occ > 0};
}

bool has_same_label(const Residue& a, const Residue& b) {
  return a.number == b.number && a.insertion == b.insertion;
}

/// Without the alternatives at one position, and the residues heaped on one spot for want of
/// coordinates.
std::vector<SourceResidue> amino_acids_in(gemmi::Chain& part) {
  std::vector<SourceResidue> listed;
  for (gemmi::Residue& source : part.residues) {
    const std::optional<SourceResidue> found = amino_acid_of(source);
    if (found && (listed.empty() || !has_same_label(listed.back().residue, found->residue)))
      listed.push_back(*found);
  }
  std::vector<SourceResidue> placed;
  for (size_t k = 0; k < listed.size(); ++k) {
    const auto lies_on = [&](size_t other) {
      return other < listed.size() && listed[other].residue.alpha == listed[k].residue.alpha;
    };
    if (!lies_on(k - 1) && !lies_on(k + 1)) placed.push_back(listed[k]);
  }
  return placed;
}

/// Whether a part that the file lists apart under the same id carries the molecule on.
bool continues(const Molecule& molecule, const std::vector<SourceResidue>& part) {
  const Residue& last = molecule.residues.back().residue;
  const Residue& next = part.front().residue;
  if (distance(last.alpha, next.alpha) <= longest_bond) return true;
  const bool repeats = std::ranges::any_of(part, [&](const SourceResidue& found) {
    return found.residue.number <= last.number &&
           std::ranges::any_of(molecule.residues, [&](const SourceResidue& earlier) {
             return has_same_label(earlier.residue, found.residue);
           });
  });
  // Without ids, only a short jump in the numbers shows a missing loop.
  constexpr int longest_loop = 30;
  const int64_t missing = int64_t{next.number} - last.number - 1;
  return !repeats && (!molecule.file_id.empty() || (missing > 0 && missing <= longest_loop));
}

std::string full_sequence_of(const FirstModel& first, const Molecule& molecule) {
  // A PDB file's entities are named after their chains.
  const gemmi::Structure& structure = first.structure;
  const gemmi::Entity* entity =
      first.is_pdb ? structure.get_entity(molecule.id)
                   : gemmi::find_entity_of_subchain(molecule.residues[0].source->subchain,
                                                    structure.entities);
  std::string sequence;
  if (entity == nullptr) return sequence;
  for (const std::string& names : entity->full_sequence) {
    sequence += letter_of(gemmi::Entity::first_mon(names)).value_or('X');
  }
  return sequence;
}

}  // namespace

FirstModel read_first_model(const Text& text, Atoms atoms) {
  if (!is_structure(text)) text.fail("this is neither a PDB nor an mmCIF file");
  return with_gemmi(text.name(), "read", [&] {
    return is_mmcif(text) ? read_cif_model(text) : read_pdb_model(text, atoms);
  });
}

std::vector<Molecule> molecules_of(FirstModel& first) {
  std::vector<Molecule> molecules;
  if (first.structure.models.empty()) return molecules;
  std::map<std::string, std::vector<size_t>> by_id;
  for (gemmi::Chain& chain : first.structure.models[0].chains) {
    std::vector<SourceResidue> part = amino_acids_in(chain);
    std::vector<size_t>& namesakes = by_id[chain.name];
    const auto is_hetero = [](const SourceResidue& found) { return found.source->het_flag == 'H'; };
    const bool are_ligands =
        first.is_pdb && !namesakes.empty() && std::ranges::all_of(part, is_hetero);
    if (part.empty() || are_ligands) continue;
    if (namesakes.empty() || !continues(molecules[namesakes.back()], part)) {
      namesakes.push_back(molecules.size());
      molecules.push_back({chain.name, namesakes.size() == 1
                                           ? chain.name
                                           : fmt::format("{}#{}", chain.name, namesakes.size())});
    }
    std::ranges::copy(part, std::back_inserter(molecules[namesakes.back()].residues));
  }
  // Some predictors write no occupancy at all; elsewhere none means that nothing was seen.
  for (Molecule& molecule : molecules) {
    const auto is_empty = [](const SourceResidue& found) { return !found.occupied; };
    if (2 * std::ranges::count_if(molecule.residues, is_empty) < std::ssize(molecule.residues)) {
      std::erase_if(molecule.residues, is_empty);
    }
  }
  return molecules;
}

std::optional<char> letter_of(std::string_view name) {
  for (const auto& [known, letter] : force_field_names) {
    if (name == known) return letter;
  }
  const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(std::string(name));
  if (!info.is_amino_acid()) return std::nullopt;
  return is_letter(info.one_letter_code) ? to_upper(info.one_letter_code) : 'X';
}

float distance(const Point& a, const Point& b) {
  const double x = double{a[0]} - b[0];
  const double y = double{a[1]} - b[1];
  const double z = double{a[2]} - b[2];
  return static_cast<float>(std::sqrt(x * x + y * y + z * z));
}

std::string Residue::label() const {
  return is_letter(insertion) ? std::to_string(number) + insertion : std::to_string(number);
}

std::string StructureChain::sequence() const {
  std::string letters;
  for (const Residue& residue : residues) letters += residue.letter;
  return letters;
}

Structure parse_structure(std::string_view bytes, const std::string& name) {
  FirstModel first = read_first_model({bytes, name}, Atoms::backbone);
  Structure structure{first.is_pdb ? "PDB" : "mmCIF", first.models};
  for (const Molecule& molecule : molecules_of(first)) {
    StructureChain& chain = structure.chains.emplace_back(StructureChain{molecule.id});
    for (const SourceResidue& found : molecule.residues) chain.residues.push_back(found.residue);
    chain.full_sequence = full_sequence_of(first, molecule);
  }
  if (structure.chains.empty()) throw InputError(name, "the structure has no protein chain");
  return structure;
}

}  // namespace contactnet
