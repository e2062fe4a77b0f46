#include <memory>
#include <nlohmann/json.hpp>

#include <contactnet/core/files.hpp>
#include <contactnet/data/map_plot.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/data/target_evaluation.hpp>
#include "apps/common/output.hpp"
#include "apps/common/reading_flags.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/inputs.hpp"

namespace contactnet::app {
namespace {

struct Arguments {
  MapInputs inputs;
  std::string contacts;
  std::string rough;
  std::string native;
  std::string chain;
  std::string log;
  std::string ss;
  PairSelection selection;
  std::string title;
  std::string output;
};

std::string draw_maps(const Arguments& arguments) {
  if (arguments.contacts.empty()) throw InputError("give --contacts or --log");
  const Alignment alignment = arguments.inputs.read_query();
  MapOptions reading = arguments.inputs.map_options(alignment);
  const auto [map, native] =
      read_comparison(arguments.contacts, arguments.native, reading, arguments.chain);
  const std::string file_name = std::filesystem::path(arguments.contacts).filename();
  PlotOptions options{.title = arguments.title.empty() ? file_name : arguments.title,
                      .score_name = "score",
                      .native = arguments.native.empty() ? nullptr : &native,
                      .coverage = coverage_of(alignment)};
  if (!arguments.ss.empty()) {
    options.secondary_structure = secondary_structure_of(
        read_profile(arguments.ss, ProfileKind::secondary_structure, query_of(map)));
  }
  if (arguments.rough.empty()) return plot_map(map, arguments.selection, options);
  if (reading.query.length == 0) reading.query = query_of(map);
  const ContactMap rough = read_contact_map(arguments.rough, reading);
  return plot_map(map, arguments.selection, options, &rough);
}

}  // namespace

void add_plot_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("plot", "Draw a map, or a training run's curves, as SVG");
  command.add_option("--contacts", arguments->contacts, "The map, drawn below the diagonal")
      ->type_name("MAP");
  command.add_option("--native", arguments->native, "A structure, drawn above the diagonal")
      ->type_name("FILE");
  command
      .add_option("--chain", arguments->chain,
                  "The native's chain, or two (default: the best match)")
      ->type_name("A|A,B");
  command.add_option("--rough", arguments->rough, "The map before refinement, drawn beside it")
      ->type_name("MAP");
  command
      .add_option("--ss", arguments->ss,
                  "Secondary structure for the axes (default: the structure's)")
      ->type_name("FILE");
  add_selection_flags(command, arguments->selection, "L; all of a complete map");
  command.add_option("--title", arguments->title, "The title (default: the map's name)");
  command.add_option("--log", arguments->log, "A training run's metrics log")
      ->type_name("FILE")
      ->excludes("--contacts", "--native", "--rough", "--title");
  command.add_option("-o,--output", arguments->output, "The picture")
      ->type_name("OUT.svg")
      ->required();
  arguments->inputs.add_to(command);
  command.footer(
      "Examples:\n"
      "  contactnet plot --contacts ras.rr --native 5p21.cif -o ras.svg\n"
      "  contactnet plot --contacts refined.rr --rough ras.mat -o both.svg\n"
      "  contactnet plot --log run/metrics.tsv -o curves.svg");
  command.callback([arguments] {
    check_svg_extension(arguments->output);
    const std::string& log = arguments->log;
    check_output_path(arguments->output,
                      {arguments->contacts, arguments->rough, arguments->native, log, arguments->ss,
                       arguments->inputs.msa, arguments->inputs.sequence});
    check_json_has_room(arguments->inputs.common.json, arguments->output);
    write_file(arguments->output,
               log.empty() ? draw_maps(*arguments) : plot_training(read_input(log), log));
    if (arguments->inputs.common.json) print_json({{"output", arguments->output}});
  });
}

}  // namespace contactnet::app
