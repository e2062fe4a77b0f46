#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/map_output.hpp>
#include <contactnet/data/selection.hpp>

namespace contactnet::app {

// The readers' messages name these flags, so every command that reads such a file adds them.

/// --sequence, whose value read_sequence takes.
CLI::Option* add_sequence_flag(CLI::App& command, std::string& sequence);

/// --top, --min-separation and --region. `default_top` is for the help.
void add_selection_flags(CLI::App& command, PairSelection& selection,
                         const std::string& default_top);

/// --query, --msa-chain and --query-gaps.
void add_alignment_flags(CLI::App& command, AlignmentOptions& options);

/// --first-number, --map-chain, --columns and --values.
void add_map_flags(CLI::App& command, MapOptions& options);

/// --format, --target, --author and the flags of a selection.
void add_map_output_flags(CLI::App& command, MapOutput& output);

}  // namespace contactnet::app
