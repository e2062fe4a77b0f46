#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/sequence_records.hpp>
#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/map_output.hpp>

namespace contactnet {

/// All that is known of one file format. Members that do not apply are empty.
struct Format {
  std::string_view name;
  std::optional<FileKind> kind;
  /// The endings of its files' names, with spaces between. They matter only for writing.
  std::string_view extensions;

  /// A format is told by its first bytes, or else by a test of its text.
  std::string_view signature;
  bool (*recognises)(Text) = nullptr;
  /// What to do with a file of a format that is named, but not read.
  std::string_view advice;

  SequenceRecords (*read_rows)(Text, const AlignmentOptions&, const FileObserver&) = nullptr;
  ContactMap (*read_map)(std::string_view, const MapOptions&, const FileObserver&) = nullptr;
  std::string (*write_map)(const ContactMap&, const MapOutput&) = nullptr;
  /// Whether only a map's candidates are written, unless a selection says otherwise.
  bool takes_candidates = false;

  bool has_extension(std::string_view extension) const;
};

/// In the order in which they are tried.
std::span<const Format> formats();

/// The format that a file's content shows, among the alignments' alone if `only_alignments`. Text
/// that shows none is taken for PSICOV's. Throws InputError for a format that is not read.
const Format& format_of(std::string_view bytes, const std::string& name,
                        bool only_alignments = false);

/// Throws InputError, naming the format if it can, unless the bytes are text.
void refuse_binary(std::string_view bytes, const std::string& name);

}  // namespace contactnet
