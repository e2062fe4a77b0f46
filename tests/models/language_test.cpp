#include <hwy/highway.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <future>
#include <string>
#include <vector>

#include <contactnet/models/language/locations.hpp>
#include "tests/models/naive_esm.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

constexpr int64_t maps = TinyEsm::layers * TinyEsm::heads;

void check_close(const LanguageFeatures& actual, const LanguageFeatures& expected, double limit) {
  const Context context = cpu_context();
  CHECK(worst_error(context, actual.embeddings, expected.embeddings) <= limit);
  CHECK(worst_error(context, actual.contacts, expected.contacts) <= limit);
  REQUIRE(static_cast<bool>(actual.pairs) == static_cast<bool>(expected.pairs));
  if (expected.pairs) CHECK(worst_error(context, actual.pairs, expected.pairs) <= limit);
}

TEST_CASE("ESM-2 matches its definition", "[language][device]") {
  const Context context = each_device();
  const TinyEsm tiny;
  const LanguageModel exact(context, tiny.folder, {.exact = true});
  const LanguageModel fast(context, tiny.folder);
  CHECK(exact.width() == TinyEsm::width);
  CHECK(exact.attention_maps() == maps);
  Random random{1};
  for (const auto& [first, second, columns] :
       {std::array{1, 0, 0}, {5, 0, 1}, {14, 0, 15}, {15, 0, 16}, {67, 0, 0}, {23, 11, 5}}) {
    CAPTURE(first, second, columns);
    const std::string sequence =
        random_sequence(first, random) + (second > 0 ? ":" + random_sequence(second, random) : "");
    const Tensor projection = columns > 0 ? random_tensor({maps, columns}, random) : Tensor();
    const LanguageFeatures expected = naive_esm(tiny, sequence, projection);
    check_close(exact.run(sequence, projection), expected, 1e-4);
    check_close(fast.run(sequence, projection), expected,
                context.device() == Device::cpu ? 0.1 : 0.01);
  }
}

TEST_CASE("ESM-2 is right for every vector width and number of threads", "[language]") {
  const TinyEsm tiny;
  Random random{2};
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int threads : {1, 3, 7}) {
      const std::string sequence = random_sequence(random.integer(40, 140), random);
      CAPTURE(hwy::TargetName(target), threads, sequence);
      const Tensor projection = threads == 3 ? Tensor() : random_tensor({maps, 19}, random);
      const Context context = cpu_context(threads);
      check_close(LanguageModel(context, tiny.folder, {.exact = true}).run(sequence, projection),
                  naive_esm(tiny, sequence, projection), 1e-4);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a chain longer than any in training runs whole, within its estimate", "[language]") {
  const TinyEsm tiny;
  const Context context = cpu_context();
  const LanguageModel model(context, tiny.folder, {.exact = true});
  Random random{3};
  const std::string sequence = random_sequence(1031, random);
  check_close(model.run(sequence), naive_esm(tiny, sequence, {}), 1e-3);
  CHECK(context.memory().peak() <= model.peak_bytes(1031));
  CHECK(context.memory().peak() > model.peak_bytes(1031) / 2);
  CHECK_THROWS_WITH(model.run(std::string(1'000'000, 'A')), ContainsSubstring("needs about"));
}

TEST_CASE("threads share a language model, each with a projection of its own", "[language]") {
  const TinyEsm tiny;
  const Context context = cpu_context(1);
  const LanguageModel model(context, tiny.folder);
  const auto run = [&](int64_t seed) {
    Random random{seed};
    const std::string sequence = random_sequence(30 + seed, random);
    return model.run(sequence, random_tensor({maps, 1 + seed % 2}, random));
  };
  std::vector<std::future<LanguageFeatures>> runs(6);
  for (int seed = 0; seed < 6; ++seed) runs[seed] = std::async(std::launch::async, run, seed);
  for (int seed = 0; seed < 6; ++seed) check_close(runs[seed].get(), run(seed), 0);
}

TEST_CASE("a language model reads any letter, and refuses what is no sequence", "[language]") {
  const TinyEsm tiny;
  const Context context = cpu_context();
  const LanguageModel model(context, tiny.folder);
  check_close(model.run("mkUv-Jw"), model.run("MKUVXXW"), 0);
  for (const char* sequence : {"", ":MK", "MK:", "MK::VL"}) {
    CHECK_THROWS_WITH(model.run(sequence), ContainsSubstring("empty chain"));
  }
  CHECK_THROWS_WITH(model.run("MK1"), ContainsSubstring("'1'"));
  CHECK_THROWS_AS(model.run("MKV", Tensor::zeros({maps + 1, 2})), InputError);
  CHECK(joined_chains({.sequence = "MKVLA", .chains = ChainLayout({2, 3})}) == "MK:VLA");
}

TEST_CASE("the makers' models give what transformers gives", "[language][real]") {
  struct Known {
    std::string name;
    /// Channel 60 k + 1 of residue 15 k.
    std::array<float, 6> embeddings;
    std::array<float, 6> contacts;
  };
  const Known known = GENERATE(values<Known>({
      {"facebook/esm2_t6_8M_UR50D",
       {0.73834F, 0.74918F, 0.63390F, -0.33941F, -0.14501F, 0.16559F},
       {0.02486F, 0.08053F, 0.01513F, 0.06365F, 0.22857F, 0.00241F}},
      {"facebook/esm2_t12_35M_UR50D",
       {0.00291F, -0.15131F, -0.15670F, 0.30884F, 0.76170F, -0.00026F},
       {0.00153F, 0.80629F, 0.08074F, 0.05299F, 0.66738F, 0.00049F}},
  }));
  constexpr std::array<std::array<int, 2>, 6> pairs{
      {{0, 75}, {2, 14}, {4, 66}, {22, 53}, {43, 67}, {44, 47}}};
  const std::string ubiquitin =
      "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";
  if (main_snapshot(hub_cache_folder(known.name)).empty()) {
    SKIP("needs `contactnet fetch " << known.name << "`");
  }
  const ScratchFolder folder;
  const ScopedVariable cache("CONTACTNET_CACHE", folder.path());
  const Context context = cpu_context();
  const LanguageFeatures exact = LanguageModel(context, known.name, {.exact = true}).run(ubiquitin);
  for (int64_t k = 0; k < 6; ++k) {
    CHECK_THAT(exact.embeddings.slice(15 * k, 1).data()[60 * k + 1],
               WithinAbs(known.embeddings[k], 1e-4));
    CHECK_THAT(exact.contacts.slice(pairs[k][0], 1).data()[pairs[k][1]],
               WithinAbs(known.contacts[k], 1e-4));
  }
  // This is for CPUs without VNNI, whose 7-bit inputs round twice as coarsely.
  check_close(LanguageModel(context, known.name).run(ubiquitin), exact, 0.25);
}

}  // namespace
}  // namespace contactnet::test
