// A finished target leaves a receipt in .finished/ID: a line with the fingerprint of its inputs and
// its output together, then its lines of the summary. The receipt is written last, so a run may be
// killed at any moment.
#include <contactnet/models/inference/manifest_run.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <exception>
#include <fstream>
#include <future>
#include <set>
#include <utility>

#include <contactnet/core/files.hpp>
#include <contactnet/core/fingerprint.hpp>
#include <contactnet/core/version.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

using Lines = std::vector<std::string>;

/// A target as far as it can be taken without the model.
struct Prepared {
  TargetFiles files;
  Fingerprint inputs;
  /// Not empty if an earlier run's result stands.
  Lines finished;
  Target target;
  std::vector<std::pair<Severity, std::string>> messages;
  std::exception_ptr failure;
};

std::string seal(Fingerprint inputs, const fs::path& output) {
  return inputs.add(read_file(output)).text();
}

fs::path real_path(const fs::path& file) {
  std::error_code unreachable;
  return fs::weakly_canonical(fs::absolute(file), unreachable);
}

/// The manifest and the files that it names, in any shard.
std::set<fs::path> named_files(const fs::path& manifest, const std::vector<ManifestRow>& rows) {
  std::set<fs::path> files{real_path(manifest)};
  for (const ManifestRow& row : rows) {
    TargetFiles inputs{row.msa, row.contacts, row.pssm, row.ss, row.acc};
    inputs.contacts.push_back(row.native);
    for (const fs::path& file : inputs.paths()) files.insert(real_path(file));
  }
  return files;
}

class ManifestRun {
 public:
  ManifestRun(const ManifestOptions& options, const ManifestTask& task, const Observer& observer,
              std::set<fs::path> named)
      : options_(options), task_(task), observer_(observer), named_(std::move(named)) {
    const auto [index, count] = options.shard;
    summary_.table =
        options.folder /
        (count == 1 ? "summary.tsv" : fmt::format("summary.{}-of-{}.tsv", index, count));
  }

  ManifestSummary run(const std::vector<const ManifestRow*>& rows) {
    check_not_named(summary_.table);
    make_folders();
    table_ = fmt::format("id\tstatus\t{}\tmessage\n", fmt::join(task_.columns, "\t"));
    const auto start = [&](int64_t k) {
      if (k >= std::ssize(rows)) return std::future<Prepared>();
      return std::async(std::launch::async, [this, row = rows[k]] { return prepare(*row); });
    };
    std::future<Prepared> next = start(0);
    for (int64_t k = 0; k < std::ssize(rows); ++k) {
      observer_.report({"targets", k, std::ssize(rows)});
      const Prepared prepared = next.get();
      next = start(k + 1);
      finish(*rows[k], prepared, fmt::format("[{}/{}] {}", k + 1, rows.size(), rows[k]->id));
    }
    write_file(summary_.table, table_);
    return summary_;
  }

 private:
  fs::path output(const ManifestRow& row) const {
    return options_.folder / (row.id + task_.extension);
  }
  fs::path receipts() const { return options_.folder / ".finished"; }

  void check_not_named(const fs::path& file) const {
    if (named_.contains(real_path(file))) {
      throw InputError(file.string(),
                       "this is also an input; choose another folder for the output");
    }
  }

  void make_folders() const {
    std::error_code error;
    fs::create_directories(receipts(), error);
    if (error) throw InputError(options_.folder.string(), "cannot be made: " + error.message());
  }

  Fingerprint fingerprint(const TargetFiles& files) const {
    const auto& [alignment, maps] = options_.reading;
    Fingerprint result;
    result.add(version()).add(task_.fingerprint).add(alignment.query_name).add(alignment.chain);
    result.add(maps.chain).add(maps.first_number ? std::to_string(*maps.first_number) : "");
    result.add(std::to_string(static_cast<int>(alignment.query_gaps)));
    for (const fs::path& path : files.paths()) {
      result.add(name_in_manifest(path, options_).string()).add(read_file(path));
    }
    return result;
  }

  Lines earlier_result(const ManifestRow& row, const Fingerprint& inputs) const {
    std::ifstream receipt(receipts() / row.id);
    std::string line;
    if (!std::getline(receipt, line) || !fs::is_regular_file(output(row)) ||
        line != seal(inputs, output(row))) {
      return {};
    }
    Lines lines;
    while (std::getline(receipt, line)) lines.push_back(line);
    return lines;
  }

  Prepared prepare(const ManifestRow& row) const {
    Prepared prepared;
    const Observer later{[&](Severity severity, std::string_view message) {
      prepared.messages.emplace_back(severity, message);
    }};
    try {
      prepared.files = task_.inputs(row);
      check_not_named(output(row));
      prepared.inputs = fingerprint(prepared.files);
      prepared.finished = earlier_result(row, prepared.inputs);
      if (prepared.finished.empty()) {
        prepared.target = read_target(prepared.files, options_.reading, later);
      }
    } catch (const std::exception&) {
      prepared.failure = std::current_exception();
    }
    return prepared;
  }

  void finish(const ManifestRow& row, const Prepared& prepared, const std::string& label) {
    for (const auto& [severity, message] : prepared.messages) {
      if (observer_.on_message) observer_.on_message(severity, message);
    }
    try {
      if (prepared.failure) std::rethrow_exception(prepared.failure);
      const bool skip = !prepared.finished.empty();
      const std::string_view status = skip ? "skipped" : "done";
      add_rows(row, status, skip ? prepared.finished : process(row, prepared), "");
      ++(skip ? summary_.skipped : summary_.done);
      observer_.note(fmt::format("{}: {}", label, status));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      ++summary_.failed;
      if (dynamic_cast<const InputError*>(&error) != nullptr) ++summary_.refused;
      add_rows(row, "failed", {std::string(task_.columns.size() - 1, '\t')}, error.what());
      observer_.warn(fmt::format("{}: failed: {}", label, error.what()));
    }
  }

  Lines process(const ManifestRow& row, const Prepared& prepared) const {
    Lines lines = task_.process(prepared.target, prepared.files, output(row));
    write_file(receipts() / row.id,
               fmt::format("{}\n{}\n", seal(prepared.inputs, output(row)), fmt::join(lines, "\n")));
    return lines;
  }

  void add_rows(const ManifestRow& row, std::string_view status, const Lines& lines,
                std::string_view message) {
    for (const std::string& line : lines) {
      table_ +=
          fmt::format("{}\t{}\t{}\t{}\n", table_cell(row.id), status, line, table_cell(message));
    }
  }

  const ManifestOptions& options_;
  const ManifestTask& task_;
  const Observer& observer_;
  std::set<fs::path> named_;
  ManifestSummary summary_;
  std::string table_;
};

}  // namespace

fs::path name_in_manifest(const fs::path& file, const ManifestOptions& options) {
  return fs::absolute(file).lexically_normal().lexically_proximate(
      fs::absolute(options.manifest).lexically_normal().parent_path());
}

ManifestSummary run_manifest(const std::vector<ManifestRow>& rows, const ManifestOptions& options,
                             const ManifestTask& task, const Observer& observer) {
  const auto [index, count] = options.shard;
  if (index < 1 || index > count) {
    throw InputError(fmt::format("there is no shard {}/{}: shards count from 1", index, count));
  }
  std::vector<const ManifestRow*> share;
  for (int64_t k = 0; k < std::ssize(rows); ++k) {
    if (k % count == index - 1) share.push_back(&rows[k]);
  }
  return ManifestRun(options, task, observer, named_files(options.manifest, rows)).run(share);
}

}  // namespace contactnet
