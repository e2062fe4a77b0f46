// Times the library's main calls on one chain, and prints their seconds as JSON.

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include <contactnet/contactnet.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/models/networks/properties.hpp>
#include "apps/common/program.hpp"
#include "tests/bench/timing.hpp"

namespace contactnet::bench {
namespace {

struct Options {
  app::CommonOptions common;
  std::filesystem::path msa;
  std::filesystem::path native;
};

class Calls {
 public:
  explicit Calls(const Options& options) : options_(options), context_(options.common.context()) {}

  nlohmann::ordered_json run() {
    time("read_alignment", [&] { alignment_ = read_alignment(options_.msa); });
    time_features();
    time_maps();
    time_models();
    return seconds_;
  }

 private:
  void time(const std::string& name, const std::function<void()>& call) {
    seconds_[name] = median_seconds(context_, 0.3, call);
    context_.memory().trim();
  }

  void time_features() {
    time("weights", [&] { AlignmentFeatures(context_, alignment_).weights(); });
    // The other features share these weights, so their figures leave the weighting out.
    AlignmentFeatures weighted(context_, alignment_);
    weighted.weights();
    time("pssm", [&] { weighted.pssm(); });
    time("potential, mi", [&] { AlignmentFeatures(weighted).potential(); });
    time("precision", [&] { weighted.precision(); });
    time("couplings(mfdca)", [&] { weighted.couplings(CouplingMethod::mfdca); });
    time("couplings(plmdca)",
         [&] { map_ = map_from_matrix(weighted.couplings(CouplingMethod::plmdca)); });
    map_.sequence = query_of(alignment_).sequence;
  }

  void time_maps() {
    const Query query = query_of(alignment_);
    time("write_contact_map", [&] { write_contact_map(map_, "calls.rr"); });
    time("read_contact_map", [&] { read_contact_map("calls.rr", {.query = query}); });
    NativeContacts native;
    time("read_native", [&] { native = read_native(options_.native, query); });
    time("evaluate", [&] { evaluate(map_, native); });
    time("plot_contacts",
         [&] { plot_contacts(map_.length, top_contacts(map_, map_.length), {.native = &native}); });
  }

  void time_models() {
    std::optional<Scorer> scorer;
    time("Scorer", [&] { scorer.emplace(options_.common.context()); });
    time("Scorer::score", [&] { scorer->score(alignment_, {&map_, 1}); });
    scorer.reset();
    std::optional<Refiner> refiner;
    time("Refiner", [&] { refiner.emplace(options_.common.context()); });
    time("Refiner::refine", [&] { refiner->refine(alignment_); });
  }

  const Options& options_;
  Context context_;
  Alignment alignment_;
  ContactMap map_;
  nlohmann::ordered_json seconds_;
};

}  // namespace
}  // namespace contactnet::bench

int main(int argc, char** argv) {
  using namespace contactnet;
  bench::Options options;
  return app::run_program("bench_calls", argc, argv, [&](CLI::App& program) {
    program.add_option("msa", options.msa)->required();
    program.add_option("native", options.native)->required();
    options.common.add_to(program);
    program.callback([&] { fmt::print("{}\n", bench::Calls(options).run().dump()); });
  });
}
