#include <memory>
#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/profile.hpp>
#include "apps/common/output.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/inputs.hpp"

namespace contactnet::app {
namespace {

struct Arguments {
  MapInputs inputs;
  std::string input;
  std::string output;
};

/// Returns the length of the chain.
int64_t convert(const Arguments& arguments) {
  const std::string& name = arguments.input;
  const std::filesystem::path output = arguments.output;
  const std::string bytes = read_file(name);
  switch (kind_of(bytes, name)) {
    case FileKind::alignment: {
      const Alignment alignment =
          parse_alignment(bytes, name, arguments.inputs.alignment_options());
      write_alignment(alignment, output);
      return alignment.length();
    }
    case FileKind::contacts:
    case FileKind::structure: {
      check_map_extension(output);
      const ContactMap map = parse_contact_map(bytes, name, arguments.inputs.map_options());
      write_contact_map(map, output);
      return map.length;
    }
    case FileKind::profile: {
      const Profile profile = parse_profile(bytes, name);
      output.extension() == ".npy" ? write_npy(profile.values, output)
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
      .add_option("-o,--output", arguments->output,
                  "Maps and structures: .rr, .mat, .npy or .tsv. Alignments: .aln or .fasta. "
                  "Profiles: .npy, or any other name for text")
      ->type_name("FILE")
      ->required();
  arguments->inputs.add_to(command);
  command.footer(
      "Examples:\n"
      "  contactnet convert ras.couplings --msa ras.a2m -o ras.rr\n"
      "  contactnet convert hits.sto -o hits.aln");
  command.callback([arguments] {
    check_output_path(arguments->output,
                      {arguments->input, arguments->inputs.msa, arguments->inputs.sequence});
    const int64_t length = convert(*arguments);
    if (arguments->inputs.common.json)
      print_json({{"output", arguments->output}, {"length", length}});
  });
}

}  // namespace contactnet::app
