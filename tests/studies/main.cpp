#include "apps/common/program.hpp"
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

struct Options {
  app::CommonOptions common;
  std::string subject;
  std::string manifest;
  std::vector<std::string> models;
  std::string training;
  std::string language_model;
  bool one_row = false;
  int64_t longest = max_length;
};

Model model_of(const Options& options, ModelKind kind) {
  for (const std::string& file : options.models) {
    if (Model model = load_model(file); model.kind == kind) return model;
  }
  return shipped_model(kind);
}

void run(const Options& options) {
  if (options.subject == "bayes" && options.training.empty())
    throw InputError("bayes needs --training");
  const ContextOptions on_cpu{"cpu", options.common.threads};
  const Context context(on_cpu);
  const auto load = [&](const std::string& manifest) {
    Benchmark benchmark{context, load_chains({manifest}, options.common.observer()),
                        options.language_model, options.one_row};
    std::erase_if(benchmark.chains,
                  [&](const Chain& chain) { return chain.length > options.longest; });
    return benchmark;
  };
  const Benchmark benchmark = load(options.manifest);
  const Scorer scorer(model_of(options, ModelKind::rrqnet), on_cpu);
  const Refiner refiner(model_of(options, ModelKind::rcmpm), on_cpu);
  if (options.subject == "rcmpm") report_refining(benchmark, refiner);
  if (options.subject == "domains") report_domains(benchmark, refiner);
  if (options.subject == "rrqnet") report_scoring(benchmark, network_estimator(benchmark, scorer));
  if (options.subject == "models") report_models(benchmark, scorer);
  if (options.subject == "trust") report_trust(benchmark, scorer, refiner);
  if (options.subject == "consensus") report_scoring(benchmark, consensus_estimator());
  if (options.subject == "bayes")
    report_scoring(benchmark, naive_bayes_estimator(benchmark, load(options.training)));
}

}  // namespace
}  // namespace contactnet::study

int main(int argc, char** argv) {
  contactnet::study::Options options;
  return contactnet::app::run_program("study", argc, argv, [&](CLI::App& app) {
    app.description("Measures a model or a baseline against known structures, on the CPU.");
    app.footer("Example:\n  study rrqnet corpus/valid/manifest.tsv");
    app.add_option("subject", options.subject)
        ->required()
        ->check(
            CLI::IsMember({"rrqnet", "models", "trust", "rcmpm", "domains", "consensus", "bayes"}));
    app.add_option("manifest", options.manifest, "Targets with msa, native and contacts")
        ->required();
    app.add_option("-m,--model", options.models, "Instead of the shipped weights of its kind");
    app.add_option("--language-model", options.language_model, "Also use this language model");
    app.add_flag("--one-row", options.one_row, "Use only the query of each alignment");
    app.add_option("--longest", options.longest, "Leave out longer chains");
    app.add_option("--training", options.training, "The manifest that naive Bayes is fitted to");
    app.add_option("--threads", options.common.threads, "CPU threads");
    app.callback([&] { contactnet::study::run(options); });
  });
}
