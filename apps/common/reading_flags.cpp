#include "apps/common/reading_flags.hpp"

#include <limits>
#include <string>

#include <contactnet/core/numbers.hpp>

namespace contactnet::app {
namespace {

constexpr const char* group = "Reading files";

}  // namespace

void add_alignment_flags(CLI::App& command, AlignmentOptions& options) {
  command.add_option("--query", options.query_name, "The query's row (default: the first)")
      ->type_name("NAME")
      ->group(group);
  command.add_option("--msa-chain", options.chain, "The chain to take from a ColabFold complex")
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
  command.add_option("--map-chain", options.chain, "The chain to take from a map of several")
      ->type_name("ID")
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
