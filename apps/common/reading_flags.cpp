#include "apps/common/reading_flags.hpp"

#include <limits>
#include <string>

#include <contactnet/core/numbers.hpp>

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
                  "Only pairs at least this far apart along a chain (default: 6)")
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
}

void add_top_flag(CLI::App& command, std::optional<int64_t>& count) {
  const auto choose = [&count](const std::string& choice) {
    if (choice == "L") return;
    const std::optional<int64_t> number =
        choice == "all" ? std::numeric_limits<int64_t>::max() : number_from<int64_t>(choice);
    if (number < 1) {
      throw CLI::ValidationError("--top", "must be L, all or a positive number, not " + choice);
    }
    count = number;
  };
  command
      .add_option_function<std::string>("--top", choose,
                                        "How many of a map's best pairs to take (default: L)")
      ->type_name("L|N|all");
}

}  // namespace contactnet::app
