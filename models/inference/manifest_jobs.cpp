#include <contactnet/models/inference/manifest_jobs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <contactnet/core/files.hpp>
#include <contactnet/data/text_output.hpp>
#include <contactnet/models/inference/manifest_run.hpp>
#include <contactnet/models/inference/report.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

std::string number_cell(std::optional<double> value) {
  return value ? fmt::format("{:.4f}", *value) : "";
}

std::string evidence_cells(const RunSummary& run) {
  return fmt::format("{}\t{}\t{:.1f}", run.length, *run.depth, *run.neff);
}

void add_score_columns(ManifestTask& task) {
  task.columns.insert(task.columns.end(),
                      {"pairs", "score", "expected_precision", "expected_recall", "expected_f1"});
}

std::string score_cells(const MapScore& map) {
  return fmt::format("{}\t{:.4f}\t{:.4f}\t{}\t{}", map.pairs, map.score, map.expected_precision,
                     number_cell(map.expected_recall), number_cell(map.expected_f1));
}

}  // namespace

ManifestSummary score_manifest(const Scorer& scorer, const ManifestOptions& job,
                               const PairSelection& selection) {
  const std::vector<ManifestRow> rows = read_manifest(job.manifest);
  if (std::ranges::all_of(rows, [](const ManifestRow& row) { return row.contacts.empty(); })) {
    throw InputError(job.manifest.string(), "no row names a map to score in a `contacts` column");
  }
  ManifestTask task{fmt::format("{} {}", scorer.fingerprint(), selection.text()),
                    ".json",
                    {"length", "depth", "neff", "map"}};
  add_score_columns(task);
  task.inputs = [](const ManifestRow& row) {
    return TargetFiles{.msa = row.msa, .contacts = row.contacts, .sequence = row.sequence};
  };
  task.process = [&](const ManifestRow&, const TargetFiles& files, const Target& target) {
    const ScoreResult result = scorer.score(target, selection);
    std::vector<fs::path> names;
    std::vector<std::string> lines;
    for (const MapScore& map : result.maps) {
      names.push_back(name_in_manifest(files.contacts[names.size()], job));
      lines.push_back(fmt::format("{}\t{}\t{}", evidence_cells(result.run),
                                  table_cell(names.back().string()), score_cells(map)));
    }
    return ManifestProduct{
        lines, [=](const fs::path& output) { write_file(output, to_json(result, names)); }};
  };
  return run_manifest(rows, job, task, scorer.context().observer());
}

ManifestSummary refine_manifest(const Refiner& refiner, const ManifestOptions& job,
                                const MapOutput& writing, const Scorer* scorer) {
  const auto writing_for = [&](const std::string& id) {
    MapOutput own = writing;
    if (own.target.empty()) own.target = id;
    return own;
  };
  check_map_output(job.folder / ("ID" + writing.extension()), writing_for("ID"));
  const std::vector<ManifestRow> rows = read_manifest(job.manifest);
  const Observer& observer = refiner.context().observer();
  if (std::ranges::any_of(rows, [](const ManifestRow& row) { return row.contacts.size() > 1; })) {
    observer.warn(job.manifest.string() + ": where a row has several maps, the first is refined");
  }
  ManifestTask task{fmt::format("{} {} {} {} {}", refiner.fingerprint(), writing.selection.text(),
                                writing.format == "casp", writing.target, writing.author),
                    writing.extension(),
                    {"length", "depth", "neff", "rough"}};
  if (scorer != nullptr) {
    task.fingerprint += scorer->fingerprint();
    add_score_columns(task);
  }
  task.inputs = [](const ManifestRow& row) {
    TargetFiles files{row.msa, row.contacts, row.pssm, row.ss, row.acc, row.sequence};
    if (files.contacts.size() > 1) files.contacts.resize(1);
    return files;
  };
  task.process = [&](const ManifestRow& row, const TargetFiles& files, const Target& target) {
    Evidence evidence(target.alignment, target.language_model);
    RefineResult result = refiner.refine(evidence, hints_of(target));
    const std::string rough =
        files.contacts.empty() ? "none" : name_in_manifest(files.contacts[0], job).string();
    std::string line = fmt::format("{}\t{}", evidence_cells(result.run), table_cell(rough));
    if (scorer != nullptr) {
      line += '\t' +
              score_cells(scorer->score(evidence, {&result.refined, 1}, writing.selection).maps[0]);
    }
    return ManifestProduct{{line},
                           [result = std::move(result),
                            own = writing.format == "casp" ? writing_for(row.id) : writing](
                               const fs::path& output) { write_refined_map(result, output, own); }};
  };
  return run_manifest(rows, job, task, observer);
}

}  // namespace contactnet
