#include "apps/common/program.hpp"
#include "apps/infer/commands.hpp"

int main(int argc, char** argv) {
  using namespace contactnet::app;
  return run_program("infer", argc, argv, [](CLI::App& app) {
    app.description("Score and refine protein contact maps.");
    app.require_subcommand(1);
    add_score_command(app);
    add_refine_command(app);
    app.footer(
        "Examples:\n"
        "  infer score --msa x.a3m --contacts x.rr\n"
        "  infer refine --msa x.a3m -o refined.rr");
  });
}
