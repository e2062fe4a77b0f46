#include <contactnet/data/manifest.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/alignment_readers.hpp>

namespace contactnet {
namespace {

namespace fs = std::filesystem;
using Cells = std::vector<std::string>;

struct Header {
  char separator = '\t';
  Cells names;
  int64_t line = 0;
};

/// With spaces as the separator, a run of them is one.
Cells cells_of(const Line& line, char separator) {
  Cells cells = split_cells(line.indented, separator);
  if (separator == ' ') std::erase(cells, "");
  return cells;
}

/// The header is the first line with a cell named id; anything above it is a title.
Header find_header(Text& text) {
  const Text start = text;
  for (const std::string_view separators : {"\t,;", " "}) {
    for (text = start; const auto line = text.next();) {
      for (const char separator : separators) {
        Cells names = cells_of(*line, separator);
        for (std::string& name : names)
          name = lower_case(trimmed(name.substr(name.starts_with('#'))));
        if (std::ranges::count(names, "id") > 0) return {separator, names, line->number};
      }
    }
  }
  text.fail("no header with a column named id was found");
}

/// Whether one letter added, dropped, changed or swapped with the next turns `a` into `b`.
bool one_slip_apart(std::string_view a, std::string_view b) {
  const size_t at = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto from = [&](std::string_view word, size_t skipped) {
    return word.substr(std::min(word.size(), at + skipped));
  };
  const bool swapped = at + 1 < std::min(a.size(), b.size()) && a[at] == b[at + 1] &&
                       a[at + 1] == b[at] && from(a, 2) == from(b, 2);
  return swapped || from(a, 1) == from(b, 0) || from(a, 0) == from(b, 1) ||
         from(a, 1) == from(b, 1);
}

/// A column, and other words that people use for it.
struct KnownColumn {
  std::string_view name;
  std::array<std::string_view, 4> synonyms;
};

constexpr KnownColumn known_columns[] = {{"msa", {"alignment", "aln", "a3m"}},
                                         {"contacts", {"map", "contactmap", "rough", "rr"}},
                                         {"native"},
                                         {"chain", {"chainid"}},
                                         {"pssm"},
                                         {"ss", {"ss2", "ss3", "ss8"}},
                                         {"acc", {"solv"}},
                                         {"ss_labels"},
                                         {"acc_labels"},
                                         {"cluster"}};

bool is_near_miss(std::string_view name, const KnownColumn& known) {
  std::string word = plain_name(name);
  for (const std::string_view ending : {"s", "file", "path"}) {
    if (word.size() > ending.size() + 1 && word.ends_with(ending)) {
      word.resize(word.size() - ending.size());
    }
  }
  const std::string wanted = plain_name(known.name);
  // Any short word is one slip from many others, and n_contacts is a count.
  const bool may_slip = wanted.size() > 3 && !name.starts_with("n_");
  return !word.empty() &&
         (word == wanted || word + 's' == wanted || std::ranges::count(known.synonyms, word) > 0 ||
          (may_slip && one_slip_apart(plain_name(name), wanted)));
}

/// A misspelt column would be ignored, and its files with it.
void refuse_near_misses(const Header& header, const Text& text) {
  for (const std::string& name : header.names) {
    if (std::ranges::count(known_columns, name, &KnownColumn::name) > 0) continue;
    for (const KnownColumn& known : known_columns) {
      if (std::ranges::count(header.names, known.name) > 0 || !is_near_miss(name, known)) continue;
      text.fail(header.line,
                fmt::format("the column {} is not known; name it {}, or if it is to be "
                            "ignored, something less like that",
                            excerpt(name), known.name));
    }
  }
}

void check_id(const std::string& id, const Text& text, int64_t line) {
  constexpr size_t longest = 200;
  const auto is_unsafe = [](unsigned char c) {
    return c == '/' || c == '\\' || c < ' ' || c == 127;
  };
  if (id.starts_with('.') || id.size() > longest || std::ranges::any_of(id, is_unsafe)) {
    text.fail(line, fmt::format("the id {} cannot name a file: it may not start with a dot, hold a "
                                "slash or a control character, or pass {} bytes",
                                excerpt(id), longest));
  }
}

/// One row's cells by their column's name.
class Row {
 public:
  Row(const Header& header, const Cells& cells, const Text& text)
      : header_(header), cells_(cells), text_(text) {}

  std::string cell(std::string_view column) const {
    if (std::ranges::count(header_.names, column) > 1) {
      text_.fail(header_.line, fmt::format("two columns are named {}", column));
    }
    const size_t index = std::ranges::find(header_.names, column) - header_.names.begin();
    return index < std::min(cells_.size(), header_.names.size()) ? cells_[index] : "";
  }

  bool gives(std::string_view column) const {
    return !cell(column).empty() || (column == "msa" && gives("sequence"));
  }

  ManifestRow target(const fs::path& folder) const {
    const auto resolve = [&](const std::string& name) { return name.empty() ? "" : folder / name; };
    ManifestRow row{.id = cell("id"),
                    .msa = resolve(cell("msa")),
                    .native = resolve(cell("native")),
                    .chain = cell("chain"),
                    .pssm = resolve(cell("pssm")),
                    .ss = resolve(cell("ss")),
                    .acc = resolve(cell("acc")),
                    .ss_labels = resolve(cell("ss_labels")),
                    .acc_labels = resolve(cell("acc_labels")),
                    .cluster = cell("cluster"),
                    .sequence = cell("sequence")};
    if (row.sequence.find_first_of("/.") != std::string::npos)
      row.sequence = resolve(row.sequence).string();
    for (const std::string& name : split_cells(cell("contacts"), ',')) {
      if (!name.empty()) row.contacts.push_back(resolve(name));
    }
    if (row.cluster.empty()) row.cluster = row.id;
    return row;
  }

 private:
  const Header& header_;
  const Cells& cells_;
  const Text& text_;
};

/// Gathers the targets, whose ids must be safe and unique.
class Targets {
 public:
  explicit Targets(const Text& text) : text_(text) {}

  void add(ManifestRow row, int64_t line) {
    check_id(row.id, text_, line);
    if (const auto [earlier, is_new] = line_of_id_.emplace(row.id, line); !is_new) {
      text_.fail(line, fmt::format("the id {} is already used on line {}", excerpt(row.id),
                                   earlier->second));
    }
    rows.push_back(std::move(row));
  }

  std::vector<ManifestRow> rows;

 private:
  const Text& text_;
  std::map<std::string, int64_t> line_of_id_;
};

std::vector<ManifestRow> targets_in_fasta(Text text, const Cells& required) {
  for (const std::string& column : required) {
    if (column != "msa") text.fail(fmt::format("a FASTA file gives no {}; write a table", column));
  }
  Targets targets(text);
  while (const auto line = text.next()) {
    if (line->text.starts_with('>')) {
      std::string id(first_word(line->text.substr(1)));
      if (id.empty()) text.fail(line->number, "this sequence has no name");
      std::ranges::replace(id, '/', '_');
      targets.add({.id = id, .cluster = id}, line->number);
    } else if (!targets.rows.empty() && !line->text.starts_with('#')) {
      // Gaps are dropped here, as a dot would make the letters pass for a file's name.
      std::ranges::copy_if(line->text, std::back_inserter(targets.rows.back().sequence),
                           [](char c) { return c != '.' && c != '-' && c != '/'; });
    }
  }
  return std::move(targets.rows);
}

}  // namespace

Alignment alignment_of(const ManifestRow& row, const AlignmentOptions& options) {
  return row.msa.empty() ? read_sequence(row.sequence, options) : read_alignment(row.msa, options);
}

std::vector<ManifestRow> read_manifest(const fs::path& path,
                                       const std::vector<std::string>& required) {
  return parse_manifest(read_input(path), path, required);
}

std::vector<ManifestRow> parse_manifest(std::string_view bytes, const fs::path& path,
                                        std::vector<std::string> required) {
  const std::string name = path.string();
  Text text(bytes, name);
  if (is_fasta(text)) return targets_in_fasta(text, required);
  const Header header = find_header(text);
  refuse_near_misses(header, text);
  required.insert(required.begin(), "id");
  for (const std::string& column : required) {
    const bool has_stand_in = column == "msa" && std::ranges::count(header.names, "sequence") > 0;
    if (std::ranges::count(header.names, column) == 0 && !has_stand_in) {
      text.fail(header.line, fmt::format("the header has no column named {}{}", column,
                                         column == "msa" ? " or sequence" : ""));
    }
  }

  Targets targets(text);
  while (const auto line = text.next()) {
    if (line->text.starts_with('#')) continue;
    Cells cells = cells_of(*line, header.separator);
    if (cells.empty())
      text.fail(line->number, "a quote is left open; does a cell hold a line break?");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) continue;
    if (cells.size() > header.names.size()) {
      text.fail(line->number, fmt::format("{} cells under {} column names; put quotes round a cell "
                                          "that holds the separator",
                                          cells.size(), header.names.size()));
    }
    const Row row(header, cells, text);
    for (const std::string& column : required) {
      if (!row.gives(column)) text.fail(line->number, fmt::format("{} is empty", column));
    }
    targets.add(row.target(path.parent_path()), line->number);
  }
  if (targets.rows.empty()) text.fail("the manifest lists no targets");
  return std::move(targets.rows);
}

}  // namespace contactnet
