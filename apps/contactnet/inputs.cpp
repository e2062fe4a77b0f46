#include "apps/contactnet/inputs.hpp"

#include "apps/common/reading_flags.hpp"

namespace contactnet::app {

void MapInputs::add_to(CLI::App& command) {
  CLI::Option* const from_file =
      command.add_option("--msa", msa, "The query: its alignment, or a FASTA file of it alone")
          ->type_name("FILE");
  add_sequence_flag(command, sequence)->excludes(from_file);
  add_alignment_flags(command, alignment_flags);
  add_map_flags(command, map_flags);
  common.add_to(command);
}

AlignmentOptions MapInputs::alignment_options() const {
  AlignmentOptions options = alignment_flags;
  options.observer = common.observer();
  return options;
}

FileKind MapInputs::kind_of(std::string_view bytes, const std::string& name) const {
  const FileKind kind = contactnet::kind_of(bytes, name);
  return map_flags.columns.empty() || kind == FileKind::structure ? kind : FileKind::contacts;
}

Alignment MapInputs::read_query() const {
  if (!sequence.empty()) return read_sequence(sequence, alignment_options());
  return msa.empty() ? Alignment() : read_alignment(msa, alignment_options());
}

MapOptions MapInputs::map_options(const Alignment& query) const {
  MapOptions options = map_flags;
  options.observer = common.observer();
  options.query = query_of(query);
  return options;
}

}  // namespace contactnet::app
