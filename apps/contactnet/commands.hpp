#pragma once

#include <CLI/CLI.hpp>

namespace contactnet::app {

// Each adds one subcommand, and lives in the file of that name.

void add_features_command(CLI::App& app);
void add_couplings_command(CLI::App& app);
void add_evaluate_command(CLI::App& app);
void add_convert_command(CLI::App& app);
void add_inspect_command(CLI::App& app);
void add_plot_command(CLI::App& app);
void add_fetch_command(CLI::App& app);

}  // namespace contactnet::app
