#include <string>

#include <contactnet/core/error.hpp>
#include "apps/common/program.hpp"
#include "apps/contactnet/commands.hpp"

int main(int argc, char** argv) {
  using namespace contactnet::app;
  return run_program("contactnet", argc, argv, [](CLI::App& app) {
    app.description("Work with protein alignments, contact maps and structures.");
    app.require_subcommand(1);
    add_features_command(app);
    add_couplings_command(app);
    add_evaluate_command(app);
    add_convert_command(app);
    add_inspect_command(app);
    add_plot_command(app);
    add_fetch_command(app);
    for (const std::string name : {"score", "refine"}) {
      CLI::App& hint = *app.add_subcommand(name)->group("")->prefix_command()->fallthrough(false);
      hint.set_help_flag();
      hint.callback([name] {
        throw contactnet::InputError("the networks have their own program: run infer " + name);
      });
    }
    app.footer("To score or refine a map, run infer score or infer refine.");
  });
}
