#include <contactnet/data/file_kind.hpp>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/npy_stream.hpp>
#include <contactnet/data/formats/sequence_records.hpp>

namespace contactnet {

std::vector<double> parse_weights(std::string_view bytes, const std::string& name) {
  Text text(bytes, name);
  std::vector<double> weights;
  Fields fields;
  while (const auto line = text.next()) {
    split_fields(line->text, fields);
    if (fields.size() > 1 && (!weights.empty() || text.peek())) return {};
    for (const std::string_view field : fields) {
      weights.push_back(parse_number(field).value_or(0));
      if (!(weights.back() > 0 && weights.back() <= 1)) return {};
    }
  }
  return weights;
}

FileKind kind_of(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("\x89HDF")) return FileKind::model;
  if (bytes.starts_with(npy_signature) || bytes.starts_with(zip_signature))
    return FileKind::contacts;
  Text text(bytes, name);
  const AlignmentLayout layout = alignment_layout(text);
  if (layout == AlignmentLayout::stockholm || layout == AlignmentLayout::clustal) {
    return FileKind::alignment;
  }
  if (is_json(text)) return FileKind::contacts;
  if (first_word(text.peek()->text) == "epoch") return FileKind::training_log;
  if (is_structure(text)) return FileKind::structure;
  if (scratch_states(text)) return FileKind::profile;
  if (!parse_weights(bytes, name).empty()) return FileKind::weights;

  constexpr int longest_preamble = 2000;
  Fields fields;
  while (const auto line = text.next()) {
    if (line->number > longest_preamble) break;
    if (line->text.starts_with("PFRMAT RR")) return FileKind::contacts;
    if (line->text.starts_with('>') || line->text.starts_with('#')) continue;
    split_fields(line->text, fields);
    if (is_profile_row(fields)) return FileKind::profile;
    if (pair_columns(fields) || is_pair_row(fields) || is_numeric_row(fields))
      return FileKind::contacts;
  }
  return FileKind::alignment;
}

}  // namespace contactnet
