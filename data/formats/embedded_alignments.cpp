#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <contactnet/data/formats/alignment_readers.hpp>
#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/json.hpp>

namespace contactnet {
namespace {

/// Leaves the text after a header with a column named sequence, and returns that column or -1.
int find_sequence_column(Text& text) {
  constexpr int longest_table_title = 4;
  Fields names;
  for (int lines = 0; lines < longest_table_title; ++lines) {
    const auto line = text.next();
    if (!line || line->text.starts_with('>')) break;
    if (is_comment(*line) || line->text.find_first_of(",;\t") == std::string_view::npos) continue;
    split_fields(line->text, names);
    const int column = column_named(names, {"sequence"});
    if (column >= 0 && !pair_columns(names)) return column;
  }
  return -1;
}

/// An AlphaFold 3 entity has one id, or one for each copy.
std::vector<std::string> ids_of(const nlohmann::json& protein) {
  const nlohmann::json& id = protein.at("id");
  return id.is_array() ? id.get<std::vector<std::string>>() : std::vector{id.get<std::string>()};
}

std::string unpaired_alignment(const Text& text, const std::string& chain) {
  const nlohmann::json document = parse_bounded_json(text.rest());
  std::vector<std::string> all_ids;
  std::vector<const nlohmann::json*> fitting;
  int proteins = 0;
  for (const nlohmann::json& entity : document.at("sequences")) {
    if (!entity.contains("protein")) continue;
    const std::vector<std::string> ids = ids_of(entity["protein"]);
    for (const std::string& id : ids) all_ids.push_back(excerpt(id));
    if (parse_integer(chain) == ++proteins || chain.empty() || std::ranges::count(ids, chain) > 0) {
      fitting.push_back(&entity["protein"]);
    }
  }
  if (proteins == 0) text.fail("this AlphaFold 3 job has no protein");
  if (fitting.size() != 1) {
    text.fail(fmt::format("choose one of this job's protein chains with --msa-chain: {}",
                          fmt::join(all_ids, ", ")));
  }
  const auto rows = fitting[0]->find("unpairedMsa");
  if (rows == fitting[0]->end() || !rows->is_string() ||
      rows->get_ref<const std::string&>().empty()) {
    text.fail(
        "this chain has no unpairedMsa; give the _data.json file that AlphaFold 3 writes, "
        "or the chain's letters with --sequence");
  }
  return rows->get<std::string>();
}

}  // namespace

bool is_sequence_table(Text text) {
  return find_sequence_column(text) >= 0;
}

SequenceRecords read_sequence_table(Text text, const AlignmentOptions&, const FileObserver&) {
  const size_t column = find_sequence_column(text);
  SequenceRecords records;
  Fields fields;
  while (const auto line = text.next()) {
    split_fields(line->text, fields);
    if (fields.empty() || is_comment(*line)) continue;
    if (fields.size() <= column) text.fail(line->number, "this row has no sequence");
    records.add_row(column > 0 ? fields[0] : "", line->number, text)
        .append(fields[column], line->number, text);
  }
  return records;
}

bool is_alphafold_input(Text text) {
  return is_json(text) && contains(text.rest(), "\"sequences\"") &&
         !contains(text.rest(), "\"contact_probs\"");
}

SequenceRecords read_alphafold_input(Text text, const AlignmentOptions& options,
                                     const FileObserver& observer) {
  std::shared_ptr<const std::string> a3m;
  try {
    a3m = std::make_shared<const std::string>(unpaired_alignment(text, options.chain));
  } catch (const nlohmann::json::exception& error) {
    text.fail(fmt::format("cannot read the JSON: {}", error.what()));
  }
  SequenceRecords records = read_fasta({*a3m, observer.name}, options, observer);
  records.storage = a3m;
  return records;
}

}  // namespace contactnet
