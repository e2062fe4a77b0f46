#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/map_fitting.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/profile.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/inputs.hpp"

namespace contactnet::app {
namespace {

struct Arguments {
  MapInputs inputs;
  std::string input;
  std::string output;
  MapOutput writing;
  std::string structure;
  std::string chain;
};

int64_t convert_map(const Arguments& arguments, std::string_view bytes) {
  check_map_output(arguments.output, arguments.writing);
  MapOptions reading = arguments.inputs.map_options();
  ContactMap map = parse_contact_map(bytes, arguments.input, reading);
  if (!arguments.structure.empty()) {
    map.residues = residues_in_structure(arguments.structure, map, arguments.input,
                                         {arguments.chain, reading.observer});
  }
  const auto is_probability = [](const Contact& pair) {
    return pair.score >= 0 && pair.score <= 1;
  };
  if (extension_of(arguments.output) == ".rr" && arguments.writing.format != "casp" &&
      !std::ranges::all_of(map.contacts, is_probability)) {
    reading.observer.warn(
        "scores outside 0 to 1 are written as they are; --format casp fits them for a submission");
  }
  write_map(map, arguments.output, arguments.writing);
  return map.length;
}

/// Returns the length of the chain.
int64_t convert(const Arguments& arguments) {
  const std::string& name = arguments.input;
  const std::filesystem::path output = arguments.output;
  const std::string bytes = read_input(name);
  const FileKind kind = arguments.inputs.kind_of(bytes, name);
  const bool is_map = kind == FileKind::contacts || kind == FileKind::structure;
  if (!is_map && (!arguments.writing.selection.empty() || !arguments.writing.format.empty())) {
    throw InputError(
        name, "this is not a map, so --format, --top, --min-separation and --region do not apply");
  }
  switch (kind) {
    case FileKind::alignment: {
      const Alignment alignment =
          parse_alignment(bytes, name, arguments.inputs.alignment_options());
      write_alignment(alignment, output);
      return alignment.length();
    }
    case FileKind::contacts:
    case FileKind::structure:
      return convert_map(arguments, bytes);
    case FileKind::profile: {
      const Profile profile = parse_profile(bytes, name);
      extension_of(output) == ".npy" ? write_npy(profile.values, output)
                                     : write_profile(profile, output);
      return profile.values.dim(0);
    }
    default:
      throw InputError(name, "only alignments, maps, structures and profiles can be converted");
  }
}

}  // namespace

void add_convert_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("convert", "Write a map, alignment or profile in another format");
  command.add_option("input", arguments->input, "The file, or - for standard input")
      ->type_name("FILE")
      ->required();
  command
      .add_option(
          "-o,--output", arguments->output,
          "Maps and structures: .rr, .mat, .npy, .tsv or .csv; .pml (PyMOL), .cxc (ChimeraX), "
          ".cst (Rosetta) or .tbl (CNS). Alignments: .aln or .fasta. Profiles: .npy, or text")
      ->type_name("FILE")
      ->required();
  CLI::Option* const structure =
      command
          .add_option("--structure", arguments->structure,
                      "Number scripts and restraints as this PDB or mmCIF file does")
          ->type_name("FILE");
  command
      .add_option("--chain", arguments->chain,
                  "That structure's chain, or two (default: the best match)")
      ->type_name("A|A,B")
      ->needs(structure);
  add_map_output_flags(command, arguments->writing);
  arguments->inputs.add_to(command);
  command.footer(
      "Examples:\n"
      "  contactnet convert ras.couplings --msa ras.a2m -o ras.rr\n"
      "  contactnet convert ras.rr --top L/2 --structure 5p21.cif -o ras.pml\n"
      "  contactnet convert hits.sto -o hits.aln");
  command.callback([arguments] {
    check_output_path(arguments->output, {arguments->input, arguments->inputs.msa,
                                          arguments->inputs.sequence, arguments->structure});
    check_json_has_room(arguments->inputs.common.json, arguments->output);
    const int64_t length = convert(*arguments);
    if (arguments->inputs.common.json)
      print_json({{"output", arguments->output}, {"length", length}});
  });
}

}  // namespace contactnet::app
