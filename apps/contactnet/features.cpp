#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <memory>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/profile.hpp>
#include "apps/contactnet/commands.hpp"
#include "apps/contactnet/feature_command.hpp"

namespace contactnet::app {
namespace {

struct Arguments {
  FeatureFlags flags;
  std::string kind;
  std::string model;

  const std::string& output() const { return flags.output; }
  bool wants(std::string_view extension) const { return extension_of(output()) == extension; }
};

/// Writes [L, columns] as an array if the name asks for one, and otherwise as a table.
void write_residues(const Arguments& arguments, const std::string& query, const Tensor& values,
                    const std::string& header) {
  if (arguments.wants(".npy")) return write_npy(values, arguments.output());
  std::string text = "position\tresidue\t" + header + '\n';
  for (int64_t i = 0; i < values.dim(0); ++i) {
    text += fmt::format("{}\t{}\t{:.4f}\n", i + 1, query[i],
                        fmt::join(values.slice(i, 1).values(), "\t"));
  }
  write_file(arguments.output(), text);
}

void write_weights(const Arguments& arguments, FeatureJob& job) {
  const Tensor weights = job.weights();
  if (arguments.wants(".npy")) return write_npy(weights, arguments.output());
  write_file(arguments.output(), fmt::format("{}\n", fmt::join(weights.values(), "\n")));
}

void write_precision(const Arguments& arguments, FeatureJob& job) {
  write_npy(job.precision(), arguments.output());
}

void write_pssm(const Arguments& arguments, FeatureJob& job) {
  const Tensor scores = job.pssm();
  const std::string& query = job.alignment().query;
  if (!arguments.wants(".npy") && !arguments.wants(".tsv")) {
    return write_profile({ProfileKind::pssm, query, scores}, arguments.output());
  }
  write_residues(arguments, query, scores,
                 fmt::format("{}", fmt::join(state_letters.substr(1), "\t")));
}

void write_potential(const Arguments& arguments, FeatureJob& job) {
  job.potential().write(arguments.output());
}

void write_properties(const Arguments& arguments, FeatureJob& job) {
  const auto [structure, accessibility] = job.properties(arguments.model);
  const std::string& query = job.alignment().query;
  if (arguments.wants(".ss3")) {
    return write_profile({ProfileKind::secondary_structure, query, structure}, arguments.output());
  }
  if (arguments.wants(".acc")) {
    return write_profile({ProfileKind::accessibility, query, accessibility}, arguments.output());
  }
  const Tensor both = Tensor::zeros({job.alignment().length(), 6});
  for (int64_t i = 0; i < both.dim(0); ++i) {
    std::copy_n(structure.data() + 3 * i, 3, both.data() + 6 * i);
    std::copy_n(accessibility.data() + 3 * i, 3, both.data() + 6 * i + 3);
  }
  write_residues(arguments, query, both, "helix\tstrand\tcoil\tburied\tmedium\texposed");
}

void check_output(const Arguments& arguments) {
  arguments.flags.check_output(arguments.output());
  if (arguments.kind == "potential") check_map_extension(arguments.output());
  if (arguments.kind == "precision" && !arguments.wants(".npy")) {
    throw InputError(arguments.output(), "a precision matrix's name must end in .npy");
  }
  if (arguments.kind == "weights")
    refuse_other_formats(arguments.output(), {".npy", ".txt", ".tsv", ".csv"});
  if (arguments.kind == "pssm") refuse_other_formats(arguments.output(), {".npy", ".tsv", ".pssm"});
  if (arguments.kind == "properties")
    refuse_other_formats(arguments.output(), {".npy", ".tsv", ".ss3", ".acc"});
}

}  // namespace

void add_features_command(CLI::App& app) {
  using Writer = std::pair<void (*)(const Arguments&, FeatureJob&), Feature>;
  const std::map<std::string, Writer> writers{
      {"weights", {write_weights, Feature::weights}},
      {"precision", {write_precision, Feature::precision}},
      {"pssm", {write_pssm, Feature::pssm}},
      {"potential", {write_potential, Feature::pair_statistics}},
      {"properties", {write_properties, Feature::weights}}};
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("features", "Write one feature of an alignment");
  command
      .add_option("--kind", arguments->kind, "properties are secondary structure and accessibility")
      ->transform(CLI::IsMember(writers, CLI::ignore_case))
      ->required();
  command
      .add_option("-m,--model", arguments->model,
                  "For properties: an RCMPM model other than the shipped one")
      ->type_name("FILE");
  arguments->flags.add_to(
      command,
      "Any kind: .npy. weights: one a line. pssm: .tsv, or else PSI-BLAST's "
      "layout. potential: .mat, .tsv or .rr. properties: .ss3, .acc, or else a table");
  command.footer(
      "Examples:\n"
      "  contactnet features --msa ras.a3m --kind precision -o ras.npy\n"
      "  contactnet features --msa ras.a3m --kind pssm -o ras.pssm");
  command.callback([=] {
    check_output(*arguments);
    const Writer& writer = writers.at(arguments->kind);
    run_feature_command(arguments->flags, writer.second,
                        [&](FeatureJob& job) { writer.first(*arguments, job); });
  });
}

}  // namespace contactnet::app
