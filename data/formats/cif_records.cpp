#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <gemmi/mmcif.hpp>
#include <gemmi/read_cif.hpp>

#include <contactnet/data/formats/structure_records.hpp>

namespace contactnet {
namespace {

namespace cif = gemmi::cif;

bool is_needed(const cif::Item& item) {
  constexpr std::array categories = {"_atom_site.", "_entity.", "_entity_poly.",
                                     "_entity_poly_seq.", "_struct_asym."};
  const auto has = [&](const char* category) { return item.has_prefix(category); };
  return std::ranges::any_of(categories, has);
}

/// Small programs leave out columns that gemmi insists on.
void complete_atom_table(cif::Block& block, const Text& text) {
  const auto place = [&](const std::string& column) {
    return block.find_loop("_atom_site." + column);
  };
  for (const char* column : {"Cartn_x", "Cartn_y", "Cartn_z"}) {
    if (!place(column))
      text.fail(fmt::format("the table of atoms has no column _atom_site.{}", column));
  }
  cif::Loop& atoms = *place("Cartn_x").get_loop();
  const auto add = [&](const std::string& column, const std::string& value) {
    if (!place(column)) atoms.add_columns({"_atom_site." + column}, value);
  };
  for (const std::string part : {"atom_id", "comp_id", "seq_id", "asym_id"}) {
    if (place("label_" + part)) continue;
    if (!place("auth_" + part) && part != "asym_id") {
      text.fail(
          fmt::format("the table of atoms has neither _atom_site.label_{0} nor auth_{0}", part));
    }
    add("label_" + part, part == "asym_id" ? "A" : ".");
    cif::Column authors = place("auth_" + part);
    cif::Column labels = place("label_" + part);
    for (int row = 0; part != "seq_id" && row < authors.length(); ++row) labels[row] = authors[row];
  }
  add("id", "0");
  add("type_symbol", "X");
  add("label_alt_id", ".");
  add("occupancy", "1");
  add("B_iso_or_equiv", "0");
}

}  // namespace

FirstModel read_cif_model(const Text& text) {
  cif::Document document =
      gemmi::read_cif_from_memory(text.rest().data(), text.rest().size(), text.name().c_str());
  const auto block = std::ranges::find_if(document.blocks, [](cif::Block& candidate) {
    return candidate.find_mmcif_category("_atom_site.").ok();
  });
  if (block == document.blocks.end()) text.fail("the structure has no table of atoms, _atom_site");
  for (cif::Item& item : block->items) {
    if (!is_needed(item)) item.erase();
  }
  complete_atom_table(*block, text);
  FirstModel first{gemmi::make_structure_from_block(*block)};
  first.models = std::ssize(first.structure.models);
  if (first.models > 1) first.structure.models.resize(1, gemmi::Model(1));
  return first;
}

}  // namespace contactnet
