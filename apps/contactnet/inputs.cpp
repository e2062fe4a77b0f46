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

MapOptions MapInputs::map_options() const {
  MapOptions options = map_flags;
  options.observer = common.observer();
  if (!msa.empty()) options.query = query_of(read_alignment(msa, alignment_options()));
  if (!sequence.empty()) options.query = query_of(read_sequence(sequence, alignment_options()));
  return options;
}

}  // namespace contactnet::app
