// A result has a receipt in .finished/, under its own name: a line with the fingerprint of its
// inputs, one with that of its bytes, then its lines of the summary. The receipt is written before
// the result is moved into place, so a file without one is somebody else's, whenever a run is
// killed.
#include <contactnet/models/inference/manifest_run.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <exception>
#include <fstream>
#include <future>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include <contactnet/core/files.hpp>
#include <contactnet/core/fingerprint.hpp>
#include <contactnet/core/version.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

using Lines = std::vector<std::string>;

struct Receipt {
  std::string inputs;
  std::string output;
  Lines lines;
};

/// A target as far as it can be taken without the model.
struct Prepared {
  TargetFiles files;
  Target target;
  std::string inputs;
  std::vector<std::pair<Severity, std::string>> messages;
  std::exception_ptr failure;
};

/// A result on its way to the disk, which may take as long as a short chain's network.
struct Storing {
  const ManifestRow* row;
  std::string label;
  Lines lines;
  std::future<void> stored;
};

template <typename Values>
std::string_view bytes_of(const Values& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::span(values).size_bytes()};
}

std::string fingerprint_of(const fs::path& file) {
  return Fingerprint().add(read_file(file)).text();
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
    table_ = fmt::format("id\tstatus\t{}\tmessage\n", fmt::join(task_.columns, "\t"));
    check_table_is_ours();
    make_folders();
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
    settle();
    write_file(summary_.table, table_);
    return summary_;
  }

 private:
  fs::path output(const ManifestRow& row) const {
    return options_.folder / (row.id + task_.extension);
  }
  fs::path receipts() const { return options_.folder / ".finished"; }
  fs::path drafts() const { return receipts() / ".drafts"; }
  fs::path receipt_path(const ManifestRow& row) const {
    return receipts() / (row.id + task_.extension + ".receipt");
  }

  void check_not_named(const fs::path& file) const {
    if (named_.contains(real_path(file))) {
      throw InputError(file.string(),
                       "this is also an input; choose another folder for the output");
    }
  }

  [[noreturn]] static void refuse_to_replace(const fs::path& file) {
    throw InputError(file.string(),
                     "this file exists, and no manifest run wrote it; move it, or choose another "
                     "folder for the output");
  }

  void check_table_is_ours() const {
    check_not_named(summary_.table);
    std::string header;
    if (!std::getline(std::ifstream(summary_.table), header)) return;
    if (!header.starts_with("id\tstatus\t") || !header.ends_with("\tmessage")) {
      refuse_to_replace(summary_.table);
    }
  }

  void make_folders() const {
    std::error_code error;
    fs::create_directories(drafts(), error);
    if (error) throw InputError(options_.folder.string(), "cannot be made: " + error.message());
  }

  /// Of the inputs as they were understood, so that none is read twice and every option counts.
  std::string fingerprint(const TargetFiles& files, const Target& target) const {
    Fingerprint result;
    result.add(version()).add(task_.fingerprint);
    for (const fs::path& path : files.paths())
      result.add(name_in_manifest(path, options_).string());
    result.add(target.language_model)
        .add(target.alignment.query)
        .add(bytes_of(target.alignment.states));
    result.add(bytes_of(target.alignment.chains.lengths()));
    for (const ContactMap& map : target.maps) {
      result.add(bytes_of(map.contacts))
          .add(bytes_of(map.distances))
          .add(map.complete ? "complete" : "");
    }
    for (const Tensor& profile : {target.pssm, target.ss, target.acc}) {
      result.add(profile ? bytes_of(profile.values()) : "");
    }
    return result.text();
  }

  std::optional<Receipt> read_receipt(const ManifestRow& row) const {
    std::ifstream file(receipt_path(row));
    Receipt receipt;
    if (!std::getline(file, receipt.inputs) || !std::getline(file, receipt.output)) return {};
    for (std::string line; std::getline(file, line);) receipt.lines.push_back(line);
    return receipt;
  }

  Prepared prepare(const ManifestRow& row) const {
    Prepared prepared;
    const Observer later{[&](Severity severity, std::string_view message) {
      prepared.messages.emplace_back(severity, message);
    }};
    try {
      prepared.files = task_.inputs(row);
      check_not_named(output(row));
      prepared.target = read_target(prepared.files, options_.reading, later);
      prepared.inputs = fingerprint(prepared.files, prepared.target);
    } catch (const std::exception&) {
      prepared.failure = std::current_exception();
    }
    return prepared;
  }

  /// A failure goes in the table, after the rows of the target before.
  void attempt(const ManifestRow& row, const std::string& label,
               const std::function<void()>& work) {
    try {
      work();
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      settle();
      ++summary_.failed;
      if (dynamic_cast<const InputError*>(&error) != nullptr) ++summary_.refused;
      add_rows(row, "failed", {std::string(task_.columns.size() - 1, '\t')}, error.what());
      observer_.warn(fmt::format("{}: failed: {}", label, error.what()));
    }
  }

  /// Waits until the latest result is stored, and counts it.
  void settle() {
    std::optional<Storing> latest = std::exchange(storing_, {});
    if (!latest) return;
    attempt(*latest->row, latest->label, [&] {
      latest->stored.get();
      add_rows(*latest->row, "done", latest->lines, "");
      ++summary_.done;
    });
  }

  void finish(const ManifestRow& row, const Prepared& prepared, const std::string& label) {
    attempt(row, label, [&] {
      const std::optional<Receipt> receipt = read_receipt(row);
      const bool exists = fs::exists(fs::symlink_status(output(row)));
      const bool intact = receipt && fs::is_regular_file(output(row)) &&
                          receipt->output == fingerprint_of(output(row));
      const bool skip = intact && receipt->inputs == prepared.inputs;
      for (const auto& [severity, message] : prepared.messages) {
        if (!skip && observer_.on_message) observer_.on_message(severity, message);
      }
      if (prepared.failure) std::rethrow_exception(prepared.failure);
      if (output(row) == summary_.table) throw InputError("its result would be the summary table");
      if (exists && !receipt) refuse_to_replace(output(row));
      if (skip) {
        settle();
        add_rows(row, "skipped", receipt->lines, "");
        ++summary_.skipped;
      } else {
        ManifestProduct product = task_.process(row, prepared.files, prepared.target);
        settle();
        if (exists && !intact) set_aside(output(row));
        storing_ = {&row, label, product.lines,
                    std::async(std::launch::async, &ManifestRun::store, this, std::cref(row),
                               prepared.inputs, std::move(product))};
      }
      observer_.note(fmt::format("{}: {}", label, skip ? "skipped" : "done"));
    });
  }

  void set_aside(const fs::path& file) const {
    fs::path kept = file.string() + ".changed";
    for (int n = 2; fs::exists(kept); ++n) kept = fmt::format("{}.changed-{}", file.string(), n);
    fs::rename(file, kept);
    observer_.warn(fmt::format("{} has changed since it was written, and is kept as {}",
                               file.string(), kept.filename().string()));
  }

  void store(const ManifestRow& row, const std::string& inputs,
             const ManifestProduct& product) const {
    const fs::path draft = drafts() / output(row).filename();
    product.write(draft);
    write_file(receipt_path(row), fmt::format("{}\n{}\n{}\n", inputs, fingerprint_of(draft),
                                              fmt::join(product.lines, "\n")));
    replace_file(output(row), [&](const fs::path& temporary) { fs::rename(draft, temporary); });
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
  std::optional<Storing> storing_;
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
