#include <contactnet/data/file_kind.hpp>

#include <algorithm>

#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/npy_stream.hpp>
#include <contactnet/data/formats/sequence_records.hpp>

namespace contactnet {
namespace {

/// Sequence weights: numbers above 0 and up to 1, on one line or one to a line.
bool is_weights(Text text) {
  Fields fields;
  for (bool first = true; const auto line = text.next(); first = false) {
    split_fields(line->text, fields);
    if (fields.size() > 1 && (!first || text.peek())) return false;
    for (const std::string_view field : fields) {
      const double weight = parse_number(field).value_or(0);
      if (!(weight > 0 && weight <= 1)) return false;
    }
  }
  return true;
}

}  // namespace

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
  if (is_weights(text)) return FileKind::weights;

  constexpr int longest_preamble = 2000;
  Fields fields;
  while (const auto line = text.next()) {
    if (line->number > longest_preamble) break;
    if (line->text.starts_with("PFRMAT RR")) return FileKind::contacts;
    if (line->text.starts_with('>') || line->text.starts_with('#')) continue;
    split_fields(line->text, fields);
    if (is_profile_row(fields)) return FileKind::profile;
    if (is_pair_row(fields) || is_numeric_row(fields)) return FileKind::contacts;
  }
  return FileKind::alignment;
}

}  // namespace contactnet
