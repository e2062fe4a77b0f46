#include <contactnet/data/model_output.hpp>

#include <cmath>
#include <gemmi/polyheur.hpp>
#include <gemmi/to_cif.hpp>
#include <gemmi/to_mmcif.hpp>
#include <gemmi/to_pdb.hpp>
#include <map>
#include <sstream>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/structure_records.hpp>

namespace contactnet {
namespace {

std::string format_model(gemmi::Structure& structure, bool as_pdb) {
  gemmi::setup_entities(structure);
  if (as_pdb) return gemmi::make_pdb_string(structure, gemmi::PdbWriteOptions::minimal());
  structure.name = "model";
  std::ostringstream text;
  gemmi::cif::write_cif_to_stream(text, gemmi::make_mmcif_document(structure),
                                  gemmi::cif::Style::Pdbx);
  return text.str();
}

}  // namespace

bool names_structure_format(const std::filesystem::path& path) {
  return extension_of(path) == ".pdb" || extension_of(path) == ".cif";
}

void write_b_factors(const std::filesystem::path& model, const ContactMap& map,
                     std::span<const double> values, const std::filesystem::path& output) {
  if (!names_structure_format(output))
    throw InputError(output.string(), "a structure's name must end in .pdb or .cif");
  const std::string name = model.string();
  if (map.residues.empty())
    throw InputError(name, "only a structure can be written back with B-factors");
  if (values.size() != map.residues.size())
    throw Error("there must be one B-factor for each position");
  std::map<std::pair<std::string, std::string>, double> value_of;
  for (size_t k = 0; k < values.size(); ++k) {
    if (std::isfinite(values[k]))
      value_of[{map.residues[k].chain, map.residues[k].label}] = values[k];
  }
  const std::string bytes = read_input(model);
  FirstModel first = read_first_model({bytes, name}, Atoms::all);
  for (gemmi::Model& only : first.structure.models) {
    for (const gemmi::CRA& place : only.all()) place.atom->b_iso = 0;
  }
  for (const Molecule& molecule : molecules_of(first)) {
    for (const auto& [residue, source, occupied] : molecule.residues) {
      for (gemmi::Atom& atom : source->atoms)
        atom.b_iso = static_cast<float>(value_of[{molecule.id, residue.label()}]);
    }
  }
  write_file(output, with_gemmi(output.string(), "write", [&] {
               return format_model(first.structure, extension_of(output) == ".pdb");
             }));
}

}  // namespace contactnet
