#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include <contactnet/core/files.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/json_output.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/data/structure.hpp>
#include <contactnet/models/model.hpp>
#include "apps/common/output.hpp"
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/inputs.hpp"

namespace contactnet::app {
namespace {

namespace fs = std::filesystem;

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json chains_json(const ChainLayout& chains) {
  Json lengths;
  for (size_t k = 0; k < chains.lengths().size(); ++k)
    lengths[chains.name(static_cast<int>(k))] = chains.lengths()[k];
  return lengths;
}

/// Its cost grows with the square of the depth, and this command should answer at once.
Json neff_json(const Alignment& alignment, int threads) {
  constexpr int64_t deepest = 10'000;
  if (alignment.depth() > deepest) return nullptr;
  const Context context({.device = "cpu", .threads = threads});
  return std::round(10 * AlignmentFeatures(context, alignment).neff()) / 10;
}

Json describe(const Alignment& alignment, int threads) {
  return {{"kind", "alignment"},
          {"format", alignment.source.format},
          {"length", alignment.length()},
          {"chains", chains_json(alignment.chains)},
          {"depth", alignment.depth()},
          {"neff", neff_json(alignment, threads)},
          {"columns", alignment.source.columns},
          {"first_row_residues", alignment.length() - std::ranges::count(alignment.query, '-')},
          {"query_name", text_or_null(alignment.source.query_name)},
          {"sequence", alignment.query}};
}

Json describe(const ContactMap& map) {
  const auto best_pair = [&](int separation) {
    const std::vector<Contact> top = top_contacts(map, 1, separation);
    return top.empty() ? Json()
                       : Json{json_position(map.chains, top[0].i),
                              json_position(map.chains, top[0].j), shortest(top[0].score)};
  };
  return {{"kind", "contacts"},
          {"format", map.format},
          {"length", map.length},
          {"chains", chains_json(map.chains)},
          {"pairs", std::ssize(map.contacts) + map.zeros},
          {"listed", map.contacts.size()},
          {"complete", map.complete},
          {"top", best_pair(1)},
          {"top_separated", best_pair(min_separation)},
          {"sequence", text_or_null(map.sequence)}};
}

Json describe(const Structure& structure) {
  Json chains;
  for (const StructureChain& chain : structure.chains) {
    chains.push_back(
        {{"id", chain.id},
         {"residues", chain.residues.size()},
         {"first", chain.residues.front().label()},
         {"last", chain.residues.back().label()},
         {"full_length", chain.full_sequence.empty() ? Json() : Json(chain.full_sequence.size())},
         {"without_c_beta", std::ranges::count(chain.residues, true, &Residue::beta_missing)},
         {"sequence", chain.sequence()}});
  }
  return {{"kind", "structure"},
          {"format", structure.format},
          {"models", structure.models},
          {"chains", chains}};
}

Json describe(const Profile& profile) {
  return {{"kind", "profile"},
          {"format", profile.format},
          {"content", to_string(profile.kind)},
          {"length", profile.values.dim(0)},
          {"sequence", text_or_null(profile.sequence)}};
}

Json describe(const std::vector<double>& weights) {
  return {{"kind", "profile"},
          {"format", "sequence weights"},
          {"depth", weights.size()},
          {"neff", std::accumulate(weights.begin(), weights.end(), 0.0)}};
}

Json describe_model(const fs::path& path) {
  const Model model = load_model(path);
  return {{"kind", "model"},
          {"format", fs::is_directory(path) ? "Keras" : "contactnet"},
          {"network", model.kind == ModelKind::rrqnet ? "rrQNet" : "RCMPM"},
          {"nodes", model.network.nodes().size()},
          {"parameters", model.parameter_count()},
          {"notes", model.notes}};
}

Json describe_file(const std::string& name, const MapInputs& inputs) {
  if (fs::is_directory(name)) return describe_model(name);
  // A precision matrix may be gigabytes, and its header says all that there is to tell.
  if (extension_of(name) == ".npy" && fs::is_regular_file(name)) {
    const Shape shape = read_npy_shape(name);
    if (shape.size() == 3 && shape[0] == state_count * state_count && shape[1] == shape[2]) {
      return {{"kind", "precision"}, {"format", "NumPy"}, {"length", shape[1]}};
    }
  }
  const std::string bytes = read_input(name);
  switch (inputs.kind_of(bytes, name)) {
    case FileKind::alignment:
      return describe(parse_alignment(bytes, name, inputs.alignment_options()),
                      inputs.common.threads);
    case FileKind::contacts:
      return describe(parse_contact_map(bytes, name, inputs.map_options()));
    case FileKind::structure:
      return describe(parse_structure(bytes, name));
    case FileKind::profile:
      return describe(parse_profile(bytes, name));
    case FileKind::weights:
      return describe(parse_weights(bytes, name));
    case FileKind::model:
      return describe_model(name);
    case FileKind::training_log:
      break;
  }
  throw InputError(name, "this is a training log; draw it with contactnet plot --log");
}

void print_facts(const Json& facts, int indent = 0) {
  for (const auto& [key, value] : facts.items()) {
    if (value.empty()) continue;
    const std::string label = std::string(indent, ' ') + printable(key);
    if (value.is_object() || (value.is_array() && value[0].is_object())) {
      fmt::print("{}\n", label);
      for (const Json& part : value.is_object() ? Json::array({value}) : value)
        print_facts(part, indent + 2);
    } else if (value.is_string() && value.get<std::string>().ends_with('\n')) {
      fmt::print("{}\n", label);
      std::istringstream lines(value.get<std::string>());
      for (std::string line; std::getline(lines, line);)
        fmt::print("{:{}}{}\n", "", indent + 2, printable(line));
    } else {
      fmt::print("{:<19} {}\n", label,
                 value.is_string() ? printable(value.get<std::string>()) : value.dump());
    }
  }
}

}  // namespace

void add_inspect_command(CLI::App& app) {
  const auto inputs = std::make_shared<MapInputs>();
  const auto file = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("inspect", "Say what a file holds, as the other commands read it");
  command
      .add_option("file", *file,
                  "An alignment, map, structure, profile or model; - for standard input")
      ->type_name("FILE")
      ->required();
  inputs->add_to(command);
  command.footer(
      "Examples:\n"
      "  contactnet inspect ras.a3m\n"
      "  contactnet inspect ras.couplings --msa ras.a2m --json");
  command.callback([inputs, file] {
    const Json facts = describe_file(*file, *inputs);
    inputs->common.json ? print_json(facts) : print_facts(facts);
  });
}

}  // namespace contactnet::app
