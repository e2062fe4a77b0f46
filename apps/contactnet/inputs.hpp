#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/file_kind.hpp>
#include "apps/common/program.hpp"

namespace contactnet::app {

/// The flags of a command that reads maps, with or without a query to read them along.
struct MapInputs {
  CommonOptions common;
  std::string msa;
  std::string sequence;
  AlignmentOptions alignment_flags;
  MapOptions map_flags;

  void add_to(CLI::App& command);
  AlignmentOptions alignment_options() const;
  /// With --columns, whatever is not a structure is a map.
  FileKind kind_of(std::string_view bytes, const std::string& name) const;
  /// Of length 0 without --msa or --sequence.
  Alignment read_query() const;
  MapOptions map_options(const Alignment& query) const;
  /// Reads the query, if one was given.
  MapOptions map_options() const { return map_options(read_query()); }
};

}  // namespace contactnet::app
