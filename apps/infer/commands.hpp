#pragma once

#include <CLI/CLI.hpp>

namespace contactnet::app {

// Each adds one subcommand, and lives in the file of that name.

void add_score_command(CLI::App& app);
void add_refine_command(CLI::App& app);

}  // namespace contactnet::app
