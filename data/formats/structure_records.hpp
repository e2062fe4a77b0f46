#pragma once

#include <gemmi/model.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/structure.hpp>

namespace contactnet {

/// A modified residue has its parent's letter. Nothing for a name that is no amino acid's.
std::optional<char> letter_of(std::string_view name);

enum class Atoms { backbone, all };

struct FirstModel {
  /// Its models are the first alone, or none. A PDB file's chains end at each TER, and where the
  /// numbers start again.
  gemmi::Structure structure;
  int64_t models = 0;
  bool is_pdb = false;
};

// gemmi is given only the parts that matter here, as the others are often malformed. These throw
// InputError, and the first two also gemmi's own exceptions.

FirstModel read_pdb_model(Text text, Atoms atoms);
FirstModel read_cif_model(const Text& text);

FirstModel read_first_model(const Text& text, Atoms atoms);

/// An amino acid, and where gemmi keeps it.
struct SourceResidue {
  Residue residue;
  gemmi::Residue* source = nullptr;
  bool occupied = true;
};

/// One protein chain. Its id is the file's, with #2 and so on for later chains of the same id.
struct Molecule {
  std::string file_id;
  std::string id;
  std::vector<SourceResidue> residues;
};

std::vector<Molecule> molecules_of(FirstModel& first);

/// Calls gemmi, whose failures are the file's fault.
template <typename Work>
auto with_gemmi(const std::string& name, const std::string& what, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(name, "cannot " + what + " the structure: " + error.what());
  }
}

}  // namespace contactnet
