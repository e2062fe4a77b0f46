#include <contactnet/models/inference/manifest_jobs.hpp>

#include <fmt/format.h>

#include <algorithm>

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
                    {"length", "depth", "neff", "map", "pairs", "score", "expected_precision",
                     "expected_recall", "expected_f1"}};
  task.inputs = [](const ManifestRow& row) {
    return TargetFiles{.msa = row.msa, .contacts = row.contacts, .sequence = row.sequence};
  };
  task.process = [&](const Target& target, const TargetFiles& files, const fs::path& output) {
    const ScoreResult result = scorer.score(target, selection);
    std::vector<fs::path> names;
    std::vector<std::string> lines;
    for (const MapScore& map : result.maps) {
      names.push_back(name_in_manifest(files.contacts[names.size()], job));
      lines.push_back(fmt::format("{}\t{}\t{}", evidence_cells(result.run),
                                  table_cell(names.back().string()), score_cells(map)));
    }
    write_file(output, to_json(result, names));
    return lines;
  };
  return run_manifest(rows, job, task, scorer.context().observer());
}

ManifestSummary refine_manifest(const Refiner& refiner, const ManifestOptions& job,
                                const MapOutput& writing) {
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
  task.inputs = [](const ManifestRow& row) {
    TargetFiles files{row.msa, row.contacts, row.pssm, row.ss, row.acc, row.sequence};
    if (files.contacts.size() > 1) files.contacts.resize(1);
    return files;
  };
  task.process = [&](const Target& target, const TargetFiles& files, const fs::path& output) {
    const RefineResult result = refiner.refine(target);
    write_refined_map(result, output,
                      writing.format == "casp" ? writing_for(output.stem()) : writing);
    const std::string rough =
        files.contacts.empty() ? "none" : name_in_manifest(files.contacts[0], job).string();
    return std::vector{fmt::format("{}\t{}", evidence_cells(result.run), table_cell(rough))};
  };
  return run_manifest(rows, job, task, observer);
}

}  // namespace contactnet
