#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include <contactnet/contactnet.hpp>
#include <contactnet/train/data/cached_features.hpp>
#include <contactnet/train/data/sampler.hpp>
#include <contactnet/train/train_models.hpp>
#include "tests/support/corpus.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/language.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

constexpr const char* tiny_rcmpm =
    "{design: extended, sequence: {blocks: 1, width: 4, norm: none}, "
    "pairs: {blocks: 2, width: 8, norm: none, summary_every: 1}}";
constexpr const char* tiny_rrqnet =
    "{design: extended, width: 8, reconciliation_blocks: 2, kernel: 3, summary_every: 1}";

struct Runs {
  const Context context = test::cpu_context(1);
  const test::ScratchFolder folder;

  fs::path train(ModelKind kind, const fs::path& config, const std::string& output,
                 std::vector<std::string> overrides = {}) const {
    ProcessGroup alone;
    overrides.push_back("output=" + (folder.path() / output).string());
    return (kind == ModelKind::rcmpm ? train_rcmpm : train_rrqnet)(
        context, Config(config, overrides), RunStart::resume, alone);
  }
  fs::path refiner(std::vector<std::string> overrides = {}) const {
    overrides.insert(overrides.end(),
                     {"training.epochs=12", "properties.model.blocks=0", "maps.structure=0.1"});
    return train(ModelKind::rcmpm, test::write_training_run(folder, tiny_rcmpm), "refiner",
                 overrides);
  }
  fs::path second_pass(const fs::path& first, std::vector<std::string> overrides = {}) const {
    overrides.insert(overrides.end(), {"training.epochs=3", "start_from=" + first.string(),
                                       "model.evolutionary=" + first.string()});
    return train(ModelKind::rcmpm, test::write_training_run(folder, tiny_rcmpm), "second",
                 overrides);
  }
  fs::path scorer(const fs::path& predictor, std::vector<std::string> overrides = {}) const {
    overrides.insert(overrides.end(),
                     {"training.epochs=12", "maps.structure=0.2", "maps.informed=0.1",
                      "maps.mistaken=0.1", "model.evolutionary=" + predictor.string()});
    return train(ModelKind::rrqnet, test::write_training_run(folder, tiny_rrqnet), "scorer",
                 overrides);
  }
};

}  // namespace

TEST_CASE_METHOD(Runs,
                 "the extended designs learn to predict and to judge, with a language model") {
  const test::TinyEsm language;
  const std::string setting = "language.model=" + language.folder.string();
  const fs::path predictor = second_pass(refiner({setting}), {setting});
  const Scorer judge(load_model(scorer(predictor, {setting})), {"cpu", 1});
  const Refiner predict(load_model(predictor), {"cpu", 1});

  const Alignment alignment = read_alignment(folder.path() / "valid0.aln");
  const NativeContacts native = read_native(folder.path() / "valid0.rr", query_of(alignment));
  const ContactMap truth = read_contact_map(folder.path() / "valid0.rr", {query_of(alignment)});
  ContactMap wrong = truth;
  for (Contact& pair : wrong.contacts) ++pair.i;
  std::vector<ContactMap> refined;
  for (const std::string& name : {std::string(), language.folder.string()}) {
    Evidence evidence(alignment, name);
    refined.push_back(predict.refine(evidence).refined);
    CHECK(judge_top(refined.back(), native, 5).correct >= 4);
    const ScoreResult result = judge.score(evidence, std::vector{wrong, truth});
    CHECK(result.maps[1].expected_precision > result.maps[0].expected_precision + 0.3);
  }
  CHECK(refined[0].contacts != refined[1].contacts);
}

TEST_CASE_METHOD(Runs,
                 "data and a starting model are a whole config, and a worse model is not kept") {
  const fs::path first_pass = refiner();
  const fs::path predictor = second_pass(first_pass);
  const fs::path judge = scorer(predictor);
  CHECK(fingerprint_of({.parts = load_model(predictor).parts}) ==
        fingerprint_of({.parts = load_model(judge).parts}));
  folder.write("unlabelled.tsv",
               "id\tmsa\tnative\na\ttrain0.aln\ttrain0.rr\nb\ttrain1.aln\ttrain1.rr\n");
  for (const auto& [kind, start] :
       {std::pair{ModelKind::rcmpm, predictor}, {ModelKind::rrqnet, judge}}) {
    const fs::path config = folder.write(
        "tune.yaml",
        fmt::format("data: {{train: unlabelled.tsv, valid: valid.tsv}}\nstart_from: {}\n",
                    start.string()));
    const Model first = load_model(start);
    const Model tuned = load_model(train(kind, config, "tuned_" + to_string(kind)));
    CHECK(tuned.parameter_count() == first.parameter_count());
    CHECK(fingerprint_of({kind, {}, tuned.parts}) == fingerprint_of({kind, {}, first.parts}));
    CHECK(std::stod(tuned.notes.at("valid_loss")) <= std::stod(first.notes.at("valid_loss")));

    // Weight decay alone would take these weights to nothing.
    const std::vector<std::string> ruin = {"optimiser.learning_rate=0.1",
                                           "optimiser.weight_decay=10", "optimiser.warmup_steps=0",
                                           "training.epochs=1"};
    const fs::path ruined = train(kind, config, "ruined_" + to_string(kind), ruin);
    CHECK(fingerprint_of(load_model(ruined)) == fingerprint_of(first));
    fs::remove(ruined);
    CHECK(fingerprint_of(load_model(train(kind, config, "ruined_" + to_string(kind), ruin))) ==
          fingerprint_of(first));
  }
}

TEST_CASE_METHOD(Runs, "a shuffled sequence has the features of its residues in their new order") {
  const std::string letters = "MKVLEWFHIPQR";
  const Residues order = {3, 0, 11, 7, 1, 9, 2, 10, 5, 4, 8, 6};
  std::string shuffled;
  for (const int64_t i : order) shuffled += letters[i];
  folder.write("one.rr", "1 12 1\n");
  const std::vector<Chain> chains =
      load_chains({folder.write("two.tsv", fmt::format("id\tsequence\tnative\na\t{}\tone.rr\n"
                                                       "b\t{}\tone.rr\n",
                                                       letters, shuffled))},
                  {});
  const FeatureCache cache(folder.path() / "cache");
  CachedFeatures moved(cache, chains[0]);
  moved.shuffle(order);
  CachedFeatures expected(cache, chains[1]);
  for (const char* name : {"pssm", "columns"}) {
    CHECK(test::worst_error(context, moved.feature(FeatureSet::columns, name),
                            expected.feature(FeatureSet::columns, name)) < 1e-5);
  }
}

TEST_CASE_METHOD(Runs, "an alignment of nothing but chance hits can be trained on") {
  const fs::path config = test::write_training_run(folder, tiny_rcmpm);
  const std::string query = read_alignment(folder.path() / "train0.aln").query;
  folder.write("train0.aln", query + "\nWWWW" + std::string(query.size() - 4, '-') + "\n");
  const Model model =
      load_model(train(ModelKind::rcmpm, config, "run",
                       {"training.epochs=6", "properties.model.blocks=0", "maps.couplings=100"}));
  CHECK(std::isfinite(std::stod(model.notes.at("valid_loss"))));
}

TEST_CASE_METHOD(Runs, "an extended rrQNet needs an evolutionary module") {
  CHECK_THROWS_WITH(train(ModelKind::rrqnet, test::write_training_run(folder, tiny_rrqnet), "run"),
                    ContainsSubstring("'model.evolutionary' is missing"));
}

TEST_CASE_METHOD(Runs, "a joined crop is two stretches, one from each chain of a complex") {
  test::write_training_run(folder, "{}");
  std::vector<Chain> chains = load_chains({folder.path() / "train.tsv"}, {});
  for (int64_t k = 0; k < 4; ++k)
    chains[k].native.chains = ChainLayout({1 + 4 * k, chains[k].length - 1 - 4 * k});
  const Sampler sampler(chains, {.batch = 1, .crop = 12, .joined = 1, .steps = 300}, 1);
  for (int64_t step = 0; step < sampler.steps_per_epoch(); ++step) {
    const auto [chain, residues, layout] = sampler.crops(0, step).at(0);
    REQUIRE((residues.size() == 12 && layout.count() == 2));
    const int64_t cut = layout.start(1);
    const ChainLayout& whole = chains[chain].native.chains;
    CHECK((residues[0] >= 0 && residues[cut - 1] < residues[cut] &&
           residues[11] < chains[chain].length));
    CHECK((residues[cut - 1] - residues[0] == cut - 1 && residues[11] - residues[cut] == 11 - cut));
    CHECK(whole.chain_of(residues[cut]) - whole.chain_of(residues[cut - 1]) == whole.count() - 1);
  }
}

}  // namespace contactnet
