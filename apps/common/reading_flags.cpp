#include "apps/common/reading_flags.hpp"

#include <map>
#include <string>

namespace contactnet::app {
namespace {

constexpr const char* group = "Reading files";

}  // namespace

CLI::Option* add_sequence_flag(CLI::App& command, std::string& sequence) {
  return command
      .add_option("--sequence", sequence,
                  "The query alone: letters, AAA:BBB for two chains, or FASTA")
      ->type_name("LETTERS|FILE");
}

void add_selection_flags(CLI::App& command, PairSelection& selection,
                         const std::string& default_top) {
  const std::string pairs = "Choosing pairs";
  const auto add = [&](const std::string& flag, const std::string& help, auto& target, auto parse) {
    const auto choose = [flag, &target, parse](const std::string& text) {
      try {
        target = parse(text);
      } catch (const InputError& error) {
        throw CLI::ValidationError(flag, error.what());
      }
    };
    return command.add_option_function<std::string>(flag, choose, help)->group(pairs);
  };
  add("--top", "How many of the best pairs (default: " + default_top + ")", selection.top,
      ListSize::parse)
      ->type_name("N|L/5|2L|all");
  command
      .add_option("--min-separation", selection.separation,
                  "The least separation of the chosen pairs (default: 6)")
      ->check(CLI::Range(1, ChainLayout::between_chains).description(""))
      ->type_name("S")
      ->group(pairs);
  add("--region", "Only pairs within these positions, which are then L", selection.region,
      Region::parse)
      ->type_name("FIRST-LAST");
}

void add_alignment_flags(CLI::App& command, AlignmentOptions& options) {
  command.add_option("--query", options.query_name, "The query's row (default: the first)")
      ->type_name("NAME")
      ->group(group);
  command.add_option("--msa-chain", options.chain, "Take one chain of a complex")
      ->type_name("A|B|...")
      ->group(group);
  const auto choose = [&options](const std::string& choice) {
    options.query_gaps = choice == "keep" ? QueryGaps::keep : QueryGaps::drop;
  };
  command
      .add_option_function<std::string>("--query-gaps", choose,
                                        "Whether columns where the query has a gap are positions")
      ->check(CLI::IsMember({"keep", "drop"}))
      ->group(group);
}

void add_map_flags(CLI::App& command, MapOptions& options) {
  constexpr int farthest = 100'000;
  command
      .add_option("--first-number", options.first_number,
                  "The number that a contact list gives to the query's first residue")
      ->check(CLI::Range(-farthest, farthest).description(""))
      ->group(group);
  command
      .add_option("--map-chain", options.chain, "The chain, or two, to take from a map of several")
      ->type_name("A|A,B")
      ->group(group);
  command
      .add_option("--columns", options.columns, "A table's columns, by name or by number from 1")
      ->type_name("I,J,SCORE")
      ->group(group);
  const std::map<std::string, Values> ways{
      {"scores", Values::scores}, {"distances", Values::distances}, {"ranks", Values::ranks}};
  command
      .add_option_function<std::string>(
          "--values", [&options, ways](const std::string& way) { options.values = ways.at(way); },
          "What a map's values are: scores (highest first), distances, or ranks (lowest first)")
      ->transform(CLI::IsMember(ways, CLI::ignore_case).description(""))
      ->type_name("scores|distances|ranks")
      ->group(group);
}

void add_map_output_flags(CLI::App& command, MapOutput& output) {
  const std::string writing = "Writing maps";
  command
      .add_option("--format", output.format,
                  "In place of the name's; casp is a submission, scored 0 to 1")
      ->transform(CLI::IsMember(map_formats(), CLI::ignore_case))
      ->group(writing);
  command.add_option("--target", output.target, "The TARGET of a CASP file")
      ->type_name("NAME")
      ->group(writing);
  command.add_option("--author", output.author, "The AUTHOR of a CASP file")
      ->type_name("CODE")
      ->group(writing);
  add_selection_flags(command, output.selection, "all; L in scripts and restraints");
}

}  // namespace contactnet::app
