#include <contactnet/train/data/cached_features.hpp>
#include "apps/common/program.hpp"
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

struct Options {
  app::CommonOptions common;
  std::string subject;
  std::string manifest;
  std::string model;
  std::string training;
  std::string cache = "runs/cache";
};

void run(const Options& options) {
  const Context context({"cpu", options.common.threads, options.common.observer()});
  const FeatureCache cache(options.cache);
  const auto load = [&](const std::string& manifest) {
    Benchmark benchmark{context, cache, load_chains(manifest, context.observer())};
    for (const CachedFeature& feature : {cached_profile(), cached_precision(), cached_couplings()})
      cache.fill(context, benchmark.chains, feature);
    return benchmark;
  };
  const auto model = [&](ModelKind kind) {
    return options.model.empty() ? shipped_model(kind) : load_model(options.model);
  };
  if (options.subject == "bayes" && options.training.empty())
    throw InputError("bayes needs --training");

  const Benchmark benchmark = load(options.manifest);
  if (options.subject == "rcmpm") report_refining(benchmark, model(ModelKind::rcmpm));
  if (options.subject == "rrqnet")
    report_scoring(benchmark, network_estimator(benchmark, model(ModelKind::rrqnet)));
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
        ->check(CLI::IsMember({"rrqnet", "rcmpm", "consensus", "bayes"}));
    app.add_option("manifest", options.manifest, "Targets with msa, native and contacts")
        ->required();
    app.add_option("-m,--model", options.model, "Instead of the shipped weights");
    app.add_option("--training", options.training, "The manifest that naive Bayes is fitted to");
    app.add_option("--cache", options.cache, "Folder of cached features")->capture_default_str();
    app.add_option("--threads", options.common.threads, "CPU threads");
    app.callback([&] { contactnet::study::run(options); });
  });
}
