#include <contactnet/data/structure.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <gemmi/mmcif.hpp>
#include <gemmi/pdb.hpp>
#include <gemmi/read_cif.hpp>
#include <gemmi/resinfo.hpp>
#include <optional>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {
namespace {

/// Simulation packages name residues by their protonation, and gemmi's table lacks these.
constexpr std::pair<std::string_view, char> force_field_names[] = {
    {"HID", 'H'}, {"HIE", 'H'}, {"HIP", 'H'}, {"HSD", 'H'}, {"HSE", 'H'}, {"HSP", 'H'},
    {"CYX", 'C'}, {"CYM", 'C'}, {"ASH", 'D'}, {"GLH", 'E'}, {"LYN", 'K'}};

std::optional<char> letter_of(const std::string& name) {
  for (const auto& [known, letter] : force_field_names) {
    if (name == known) return letter;
  }
  const gemmi::ResidueInfo& info = gemmi::find_tabulated_residue(name);
  if (!info.is_amino_acid()) return std::nullopt;
  return is_letter(info.one_letter_code) ? to_upper(info.one_letter_code) : 'X';
}

/// gemmi would read a shifted or mangled coordinate as some other number.
void check_coordinates(const Line& line, const Text& text) {
  constexpr size_t first_column = 30;
  constexpr size_t width = 8;
  if (line.text.size() < first_column + 3 * width) {
    text.fail(line.number, "this atom's line is cut off before the end of its coordinates");
  }
  const auto shifts_columns = [](unsigned char c) { return c < ' ' || c > '~'; };
  if (std::ranges::any_of(line.text.substr(0, first_column), shifts_columns)) {
    text.fail(line.number,
              "PDB's columns are fixed, but this line has a tab or a character beyond ASCII");
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    const std::string_view field = trimmed(line.text.substr(first_column + axis * width, width));
    if (contains(field, ",") || !parse_number(field)) {
      text.fail(line.number, "columns 31 to 54 do not hold this atom's three coordinates");
    }
  }
}

/// Such a line would otherwise pass for an unknown record, and its atom be lost.
bool hides_atom_record(std::string_view record) {
  return (contains(record, "ATOM") || contains(record, "HETATM")) && !is_upper(record.front()) &&
         record.front() != '#';
}

/// The records that matter here, on their own line numbers. The others are often malformed, and
/// old entries keep a line number beyond column 72.
std::string essential_pdb_records(Text text) {
  constexpr size_t last_column = 72;
  std::string kept;
  int64_t lines = 0;
  while (const auto line = text.next()) {
    const std::string_view record = line->text.substr(0, last_column);
    if (is_atom_record(record)) {
      check_coordinates(*line, text);
    } else if (hides_atom_record(record)) {
      text.fail(line->number,
                "this atom's line starts with colour codes or other stray characters");
    } else if (!record.starts_with("SEQRES") && !record.starts_with("MODEL") &&
               !record.starts_with("END") && !record.starts_with("TER")) {
      continue;
    }
    kept.append(line->number - lines - 1, '\n');
    fmt::format_to(std::back_inserter(kept), "{:<80}\n", record);
    lines = line->number;
  }
  return kept;
}

gemmi::Structure parse_with_gemmi(const Text& text) {
  const std::string name = text.name();
  const std::string records = is_mmcif(text) ? "" : essential_pdb_records(text);
  if (!is_mmcif(text) && !is_structure(text)) text.fail("this is neither a PDB nor an mmCIF file");
  try {
    if (!is_mmcif(text)) return gemmi::read_pdb_from_memory(records.data(), records.size(), name);
    const std::string_view cif = text.rest();
    return gemmi::make_structure(gemmi::read_cif_from_memory(cif.data(), cif.size(), name.c_str()));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    text.fail(fmt::format("cannot read the structure: {}", error.what()));
  }
}

std::optional<Point> position_of(const gemmi::Residue& residue, const std::string& atom_name) {
  const auto atom = std::ranges::find(residue.atoms, atom_name, &gemmi::Atom::name);
  constexpr double farthest = 1e6;
  if (atom == residue.atoms.end() || !(atom->pos.length() < farthest)) return std::nullopt;
  return Point{static_cast<float>(atom->pos.x), static_cast<float>(atom->pos.y),
               static_cast<float>(atom->pos.z)};
}

std::optional<Residue> amino_acid_of(const gemmi::Residue& residue) {
  const std::optional<Point> alpha = position_of(residue, "CA");
  const std::optional<char> letter = letter_of(residue.name);
  const bool is_ligand =
      residue.het_flag == 'H' && residue.entity_type == gemmi::EntityType::NonPolymer;
  const bool has_backbone = position_of(residue, "N") && position_of(residue, "C");
  if (!alpha || is_ligand || (!letter && !has_backbone)) return std::nullopt;
  const std::optional<Point> beta = letter == 'G' ? alpha : position_of(residue, "CB");
  return Residue{.letter = letter.value_or('X'),
                 .number = residue.seqid.num.has_value() ? *residue.seqid.num : 0,
                 .insertion = residue.seqid.icode,
                 .alpha = *alpha,
                 .beta = beta.value_or(*alpha),
                 .beta_missing = !beta,
                 .b_factor = std::ranges::find(residue.atoms, "CA", &gemmi::Atom::name)->b_iso};
}

std::string full_sequence_of(const gemmi::Structure& structure, const gemmi::Chain& chain,
                             const gemmi::Residue& residue) {
  // A PDB file's entities are named after their chains.
  const bool is_pdb = structure.input_format == gemmi::CoorFormat::Pdb;
  const gemmi::Entity* entity =
      is_pdb ? structure.get_entity(chain.name)
             : gemmi::find_entity_of_subchain(residue.subchain, structure.entities);
  std::string sequence;
  if (entity == nullptr) return sequence;
  for (const std::string& names : entity->full_sequence) {
    sequence += letter_of(gemmi::Entity::first_mon(names)).value_or('X');
  }
  return sequence;
}

/// A file may list a chain in several parts.
void add_part(const gemmi::Structure& source, const gemmi::Chain& part,
              std::vector<StructureChain>& chains) {
  auto chain = std::ranges::find(chains, part.name, &StructureChain::id);
  for (const gemmi::Residue& listed : part.residues) {
    const std::optional<Residue> residue = amino_acid_of(listed);
    if (!residue) continue;
    if (chain == chains.end()) {
      chain = chains.insert(chain, {part.name, {}, full_sequence_of(source, part, listed)});
    }
    const bool is_alternative =
        !chain->residues.empty() && chain->residues.back().label() == residue->label();
    if (!is_alternative) chain->residues.push_back(*residue);
  }
}

}  // namespace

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
  const Text text(bytes, name);
  const gemmi::Structure source = parse_with_gemmi(text);
  Structure structure{is_mmcif(text) ? "mmCIF" : "PDB", std::ssize(source.models)};
  if (!source.models.empty()) {
    for (const gemmi::Chain& part : source.models[0].chains)
      add_part(source, part, structure.chains);
  }
  if (structure.chains.empty()) text.fail("the structure has no protein chain");
  return structure;
}

}  // namespace contactnet
