#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include <contactnet/core/files.hpp>
#include <contactnet/data/evaluation.hpp>
#include <contactnet/models/inference/live_features.hpp>
#include <contactnet/models/inference/prediction.hpp>
#include <contactnet/models/inputs/pair_inputs.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/refined_maps.hpp>
#include <contactnet/train/data/sampler.hpp>
#include <contactnet/train/data/simulated_maps.hpp>
#include "tests/support/corpus.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/models.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

namespace fs = std::filesystem;

std::vector<Chain> made_up_chains(const test::ScratchFolder& folder) {
  test::write_training_run(folder, "{}");
  return load_chains({folder.path() / "train.tsv"}, {});
}

}  // namespace

TEST_CASE("training sees the inputs that inference does") {
  const test::ScratchFolder folder;
  const Chain chain = made_up_chains(folder)[0];
  const FeatureCache cache(folder.path() / "cache");
  const Context context = test::cpu_context();
  const Model model = GENERATE(false, true) ? test::tiny_extended_rcmpm() : test::tiny_rcmpm();
  const auto inputs_from = [&](FeatureSource& source, const Residues& shown) {
    return query_inputs(
        model.network,
        {source, shown, complete_profiles(context, model.graph(property_part), source)});
  };
  const Alignment alignment = reread_alignment(chain);
  Evidence evidence(alignment);
  LiveFeatures live(context, evidence);
  const NamedTensors expected = inputs_from(live, whole_chain(chain.length));

  const Residues residues = {14, 13, 11, 10, 9, 6, 5, 4, 3};
  CachedFeatures stored(cache, chain);
  const NamedTensors cached = inputs_from(stored, residues);
  REQUIRE(cached.size() == expected.size());
  for (const auto& [name, input] : expected) {
    CAPTURE(name);
    CHECK(test::worst_error(context, context.network().convert(cached.at(name), DType::float32),
                            select_residues(input, residues)) < 1e-3);
  }
}

TEST_CASE("a cache entry is computed once, and again if damaged or another chain's") {
  const test::ScratchFolder folder;
  const std::vector<Chain> chains = made_up_chains(folder);
  const FeatureCache cache(folder.path() / "cache");
  int computed = 0;
  const CachedFeature feature{
      "length", [&](const Context&, const Chain& chain) -> NamedTensors {
        ++computed;
        return {{"value", Tensor::filled({5000}, static_cast<float>(chain.length))}};
      }};
  for (int pass = 0; pass < 2; ++pass) cache.fill(test::cpu_context(), chains, feature);
  CHECK(computed == 8);

  const auto entry = [&](int index) {
    return folder.path() / "cache" / (chains[index].fingerprint + ".length.h5");
  };
  std::string bytes = read_file(entry(0));
  write_file(entry(1), bytes);
  write_file(entry(2), bytes.substr(0, 900));
  bytes[bytes.size() / 2] ^= 1;
  write_file(entry(0), bytes);
  fs::remove(entry(3));
  for (const Chain& chain : chains) {
    CHECK(cache.tensor(chain, feature, "value").values()[2500] == static_cast<float>(chain.length));
  }
  CHECK(computed == 12);
}

TEST_CASE("an epoch visits every chain, in crops that fit") {
  const test::ScratchFolder folder;
  const std::vector<Chain> chains = made_up_chains(folder);
  for (int64_t batch = 1; batch < 10; ++batch) {
    const Sampler sampler(chains, {.batch = batch, .crop = 21, .varied = batch % 2 == 0}, batch);
    std::set<int64_t> seen;
    for (int64_t step = 0; step < sampler.steps_per_epoch(); ++step) {
      const std::vector<Crop> crops = sampler.crops(4, step);
      CHECK(std::ssize(crops) == batch);
      for (const Crop& crop : crops) {
        const std::set<int64_t> distinct(crop.residues.begin(), crop.residues.end());
        CHECK((distinct.size() == crops[0].residues.size() && distinct.size() <= 21));
        CHECK((*distinct.begin() >= 0 && *distinct.rbegin() < chains[crop.chain].length));
        seen.insert(crop.chain);
      }
    }
    CHECK(seen.size() == chains.size());
  }
}

TEST_CASE("varied crops run either way, and leave out only loop residues") {
  const test::ScratchFolder folder;
  const std::vector<Chain> chains = made_up_chains(folder);
  const Sampler sampler(chains, {.batch = 1, .crop = 15, .varied = true}, 1);
  int backwards = 0;
  int left_out = 0;
  constexpr int epochs = 200;
  for (int epoch = 0; epoch < epochs; ++epoch) {
    auto [chain, residues, layout] = sampler.crops(epoch, 0).at(0);
    if (residues.front() > residues.back()) {
      ++backwards;
      std::ranges::reverse(residues);
    }
    CHECK(std::ranges::is_sorted(residues));
    for (int64_t i = residues.front(); i < residues.back(); ++i) {
      if (std::ranges::binary_search(residues, i)) continue;
      ++left_out;
      CHECK(chains[chain].secondary_structure.values()[3 * i + 2] == 1);
    }
  }
  CHECK((backwards > epochs / 3 && backwards < 2 * epochs / 3 && left_out > 0));
}

TEST_CASE("informed maps are repeatable, and are made again if the truth changes") {
  const test::ScratchFolder folder;
  Chain chain = made_up_chains(folder)[0];
  const fs::path refiner = folder.path() / "refiner.h5";
  save_model(test::tiny_rcmpm(), refiner);
  const auto map_in = [&](const char* name) {
    const FeatureCache cache(folder.path() / name);
    return cache.tensor(chain, cached_informed_refinements(cache, refiner), informed_maps()[0]);
  };
  const Tensor first = map_in("cache");
  CHECK(test::worst_error(test::cpu_context(), map_in("other"), first) == 0);
  std::ranges::reverse(chain.native.labels);
  CHECK(test::worst_error(test::cpu_context(), map_in("cache"), first) > 0);
}

TEST_CASE("simulated maps get better with their quality") {
  const test::ScratchFolder folder;
  const std::vector<Chain> chains = made_up_chains(folder);
  const auto correct = [&](float quality) {
    Random random{1};
    int64_t sum = 0;
    for (const Chain& chain : chains) {
      const Tensor scores =
          simulate_prediction(chain.native, random.pick(chains).native,
                              Tensor::zeros({chain.length, chain.length}), quality, random);
      sum += judge_top(map_from_matrix(scores), chain.native, 6).correct;
    }
    return sum;
  };
  CHECK(correct(1) > 40);
  CHECK(correct(0) < 30);
}

TEST_CASE("a rough map's scale does not matter, and ties are treated alike") {
  ContactMap map{.length = 10, .contacts = {{0, 6, 3}, {0, 9, -2}, {1, 8, -2}, {2, 3, 50}}};
  const Tensor ranks = rank_scaled(map);
  CHECK(ranks.values()[6] == 1);
  CHECK(ranks.values()[9] == ranks.values()[81]);
  CHECK(ranks.values()[23] == 0);
  for (Contact& pair : map.contacts) pair.score = pair.score / 1000 + 7;
  CHECK(test::worst_error(test::cpu_context(), rank_scaled(map), ranks) == 0);
}

}  // namespace contactnet
