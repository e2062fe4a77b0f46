#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <optional>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/contact_map.hpp>

namespace contactnet::app {

// The readers' messages name these flags, so every command that reads such a file adds them.

/// --query, --msa-chain and --query-gaps.
void add_alignment_flags(CLI::App& command, AlignmentOptions& options);

/// --first-number and --map-chain.
void add_map_flags(CLI::App& command, MapOptions& options);

/// --top L|N|all. L leaves `count` empty, and all makes it the largest number.
void add_top_flag(CLI::App& command, std::optional<int64_t>& count);

}  // namespace contactnet::app
