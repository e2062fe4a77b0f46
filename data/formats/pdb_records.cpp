#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <gemmi/pdb.hpp>
#include <set>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/structure_records.hpp>

namespace contactnet {
namespace {

constexpr size_t residue_name = 17;
/// Between the residue's name and the chain's id, and claimed by both.
constexpr size_t shared_column = 20;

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
      text.fail(line.number,
                "columns 31 to 54 do not hold this atom's three coordinates; if it is PQR, whose "
                "columns are free, convert it first, as with obabel in.pqr -O out.pdb");
    }
  }
}

/// Such a line would otherwise pass for an unknown record, and its atom be lost.
bool hides_atom_record(std::string_view record) {
  return (contains(record, "ATOM") || contains(record, "HETATM")) && !is_upper(record.front()) &&
         record.front() != '#';
}

/// The chain ids of two signs. No force field gives these residues a fourth letter.
std::set<std::string_view> long_chain_ids(Text text) {
  constexpr std::array plain = {"ALA", "GLY", "ILE", "LEU", "PHE", "PRO", "SER", "THR", "VAL"};
  std::set<std::string_view> ids;
  while (const auto line = text.next()) {
    if (!line->text.starts_with("ATOM") || line->text.size() < 22 ||
        line->text[shared_column] == ' ')
      continue;
    if (std::ranges::count(plain, line->text.substr(residue_name, 3)) > 0)
      ids.insert(line->text.substr(shared_column, 2));
  }
  return ids;
}

/// HISE becomes HIS, and NALA at a chain's start becomes ALA.
void shorten_residue_name(std::string& record) {
  const std::string name = record.substr(residue_name, 4);
  const bool is_terminal = (name[0] == 'N' || name[0] == 'C') &&
                           letter_of(name.substr(1)).value_or('X') != 'X' &&
                           !name.starts_with("CYS");
  record.replace(residue_name, 4, name.substr(is_terminal ? 1 : 0, 3) + ' ');
}

/// The first model's records, as gemmi can take them.
class Records {
 public:
  Records(const Text& text, Atoms atoms)
      : text_(text), atoms_(atoms), long_ids_(long_chain_ids(text)) {
    while (const auto line = text_.next()) {
      // Old entries keep a line number beyond column 72.
      const std::string_view record = line->text.substr(0, 72);
      if (record.starts_with("MODEL")) ++models;
      if (record.starts_with("END") || (record.starts_with("MODEL") && has_atoms_))
        ended_ = has_atoms_;
      if (ended_) continue;
      if (is_atom_record(record)) {
        add_atom(*line);
      } else if (hides_atom_record(record)) {
        text_.fail(line->number,
                   "this atom's line starts with colour codes or other stray characters");
      } else if (record.starts_with("SEQRES") || record.starts_with("TER")) {
        add(record);
      }
    }
  }

  std::string kept;
  int64_t models = 0;

 private:
  void add(std::string_view record) {
    constexpr size_t width = 80;
    kept.append(record).append(width - record.size(), ' ').push_back('\n');
  }

  void add_atom(const Line& line) {
    check_coordinates(line, text_);
    has_atoms_ = true;
    const std::string_view atom = trimmed(line.text.substr(12, 4));
    const bool opens_residue = atom == "N" || atom == "CA";
    if (atoms_ == Atoms::backbone && !opens_residue && atom != "C" && atom != "CB") return;
    std::string record(line.text.substr(0, 72));
    const std::string_view element = line.text.size() >= 78 ? trimmed(line.text.substr(76, 2)) : "";
    if (std::ranges::all_of(element, is_letter)) {
      record.resize(78 - element.size(), ' ');
      record += element;
    }
    if (record[shared_column] != ' ' && !long_ids_.contains(line.text.substr(shared_column, 2))) {
      shorten_residue_name(record);
    }
    // gemmi would pour a residue whose number has come before into that one.
    if (opens_residue && (record[16] == ' ' || record[16] == 'A')) {
      const std::optional<int> number = parse_integer(trimmed(line.text.substr(22, 4)));
      if (number && number < last_number_) add("TER");
      last_number_ = number;
    }
    add(record);
  }

  Text text_;
  Atoms atoms_;
  std::set<std::string_view> long_ids_;
  std::optional<int> last_number_;
  bool has_atoms_ = false;
  bool ended_ = false;
};

}  // namespace

FirstModel read_pdb_model(Text text, Atoms atoms) {
  const Records records(text, atoms);
  return {gemmi::read_pdb_from_memory(records.kept.data(), records.kept.size(), text.name(),
                                      {.split_chain_on_ter = true}),
          std::max<int64_t>(records.models, 1), true};
}

}  // namespace contactnet
