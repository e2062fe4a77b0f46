#include "apps/common/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <memory>

#include <contactnet/core/error.hpp>
#include <contactnet/core/version.hpp>
#include "apps/common/progress_display.hpp"

namespace contactnet::app {
namespace {

/// Leaves out the lists of options that each one needs or excludes, and keeps examples as typed.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() { enable_footer_formatting(false); }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string text = CLI::Formatter::make_option_opts(option);
    return text.substr(0, std::min(text.find(" Needs:"), text.find(" Excludes:")));
  }
};

}  // namespace

void CommonOptions::add_to(CLI::App& command) {
  const std::string group = "Common options";
  command.add_option("--device", device, "auto, cpu, cuda or cuda:N")
      ->capture_default_str()
      ->group(group);
  command.add_option("--threads", threads, "CPU threads (default: all that the process may use)")
      ->check(CLI::Range(1, 4096))
      ->group(group);
  command.add_flag("--json", json, "Print the result as JSON")->group(group);
  command.add_flag("--quiet", quiet, "Print no progress")->group(group);
}

Observer CommonOptions::observer() const {
  const auto display = std::make_shared<ProgressDisplay>();
  Observer observer;
  observer.on_message = [display, silent = quiet](Severity severity, std::string_view message) {
    if (severity == Severity::warning) {
      display->print(fmt::format("warning: {}", message));
    } else if (!silent) {
      display->print(message);
    }
  };
  if (!quiet) {
    observer.on_progress = [display](const Progress& progress) {
      display->show(progress);
      return true;
    };
  }
  return observer;
}

int run_program(const std::string& name, int argc, char** argv,
                const std::function<void(CLI::App&)>& define) {
  const auto fail = [&](std::string_view cause, int code) {
    std::fputs(fmt::format("{}: error: {}\n", name, cause).c_str(), stderr);
    return code;
  };
  CLI::App app("", name);
  try {
    app.set_version_flag("--version", fmt::format("contactnet {}", version()));
    app.formatter(std::make_shared<HelpFormatter>());
    app.fallthrough();
    define(app);
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
  const bool written = std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  return written ? 0 : fail("cannot write to standard output", 1);
}

}  // namespace contactnet::app
