#pragma once

#include <filesystem>
#include <string>

#include "tests/support/paths.hpp"

namespace contactnet::test {

/// Writes a few small made-up chains, whose contacts are pairs of columns that vary together, and
/// returns a config that trains on them in a moment. `model` is the config's model section.
std::filesystem::path write_training_run(const ScratchFolder& folder, const std::string& model);

inline constexpr const char* tiny_compact_rrqnet =
    "{design: compact, width: 12, evolutionary_blocks: 1, reconciliation_blocks: 1, kernel: 3}";
inline constexpr const char* tiny_paper_rrqnet =
    "{width: 6, evolutionary_blocks: 1, reconciliation_blocks: 1}";

}  // namespace contactnet::test
