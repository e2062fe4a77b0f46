#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include <contactnet/kernels/context.hpp>

namespace contactnet::app {

/// The flags that every command takes.
struct CommonOptions {
  std::string device = "auto";
  int threads = 0;
  bool json = false;
  bool quiet = false;

  void add_to(CLI::App& command);
  /// Warnings, notes and progress bars on standard error; with --quiet, warnings alone.
  Observer observer() const;
  ContextOptions context() const { return {device, threads, observer()}; }
};

/// Lets `define` add options and callbacks, runs them, and turns a failure into a message and an
/// exit code: 2 for bad usage or input, 1 for any other.
int run_program(const std::string& name, int argc, char** argv,
                const std::function<void(CLI::App&)>& define);

}  // namespace contactnet::app
