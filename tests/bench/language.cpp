// What `contactnet couplings --method esm2` does, once, in a program that can be held to AVX2.

#include <hwy/targets.h>

#include <string>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/models/language/language_model.hpp>
#include "apps/common/program.hpp"

int main(int argc, char** argv) {
  using namespace contactnet;
  app::CommonOptions common;
  std::string sequence;
  std::string name = "esm2";
  std::string output;
  return app::run_program("bench_language", argc, argv, [&](CLI::App& program) {
    program.add_option("--sequence", sequence)->required();
    program.add_option("--language-model", name);
    program.add_option("-o", output)->required();
    // Highway numbers its targets from the best.
    program.add_flag_callback(
        "--avx2", [] { hwy::DisableTargets(HWY_AVX2 - 1); }, "Use nothing wider than AVX2");
    common.add_to(program);
    program.callback([&] {
      const Context context(common.context());
      write_contact_map(map_from_matrix(LanguageModel(context, name).run(sequence).contacts),
                        output);
    });
  });
}
