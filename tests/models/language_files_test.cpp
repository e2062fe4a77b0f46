#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include <contactnet/core/files.hpp>
#include <contactnet/models/language/language_model.hpp>
#include <contactnet/models/language/safetensors.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/language.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

struct Files : TinyEsm {
  Tensor embed(const std::string& name, bool exact = false) const {
    return LanguageModel(context, name, {.exact = exact}).run("MKVLAGHWDE").embeddings;
  }
  bool same(const Tensor& actual, const Tensor& expected) const {
    return worst_error(context, actual, expected) == 0;
  }
  fs::path packed_file() const { return fs::directory_iterator(packed_folder)->path(); }

  fs::path weights_file = folder / "model.safetensors";
  Context context = cpu_context();
};

ino_t inode_of(const fs::path& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return status.st_ino;
}

TEST_CASE_METHOD(Files, "a model is found in the hub's cache, or its command is named",
                 "[language]") {
  const ScopedVariable home("HF_HOME", scratch.path() / "home");
  const ScopedVariable no_cache("HF_HUB_CACHE", "");
  const ScopedVariable no_old_cache("HUGGINGFACE_HUB_CACHE", "");
  CHECK_THROWS_WITH(embed("esm2"), ContainsSubstring("run `contactnet fetch esm2`"));
  CHECK_THROWS_WITH(embed("/no/such/folder"), ContainsSubstring("/no/such/folder: "));

  const fs::path cached = scratch.path() / "home/hub/models--facebook--esm2_t33_650M_UR50D";
  fs::create_directories(cached / "snapshots");
  fs::create_directories(cached / "refs");
  fs::copy(folder, cached / "snapshots" / "0123abcd");
  write_file(cached / "refs" / "main", "0123abcd");
  for (const std::string& name :
       {std::string("esm2"), std::string("facebook/esm2_t33_650M_UR50D"), cached.string()}) {
    CHECK(same(embed(name), embed(folder)));
    CHECK(LanguageModel(context, name).fingerprint() ==
          LanguageModel(context, folder, {.exact = true}).fingerprint());
  }
  const TinyEsm other(2);
  CHECK(LanguageModel(context, other.folder).fingerprint() !=
        LanguageModel(context, folder).fingerprint());
}

TEST_CASE_METHOD(Files, "packed weights are reused, and never when stale or damaged",
                 "[language]") {
  const Tensor expected = embed(folder);
  const ino_t first = inode_of(packed_file());
  CHECK(same(embed(folder), expected));
  CHECK(inode_of(packed_file()) == first);

  fs::last_write_time(packed_file(), std::chrono::file_clock::now());
  CHECK(same(embed(folder), expected));
  CHECK(inode_of(packed_file()) == first);

  const std::string sound = read_file(packed_file());
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  for (const std::string& bytes : {flipped, sound.substr(0, sound.size() - 1), std::string()}) {
    write_file(packed_file(), bytes);
    CHECK(same(embed(folder), expected));
    CHECK(read_file(packed_file()).ends_with(sound.substr(sound.size() / 2)));
  }

  // The fingerprint's sample does not reach this weight.
  weights["esm.encoder.layer.1.output.dense.weight"].data()[0] += 5;
  const fs::file_time_type written = fs::last_write_time(weights_file);
  save();
  fs::last_write_time(weights_file, written + std::chrono::seconds(1));
  CHECK(worst_error(context, embed(folder), expected) > 0.01);
}

TEST_CASE_METHOD(Files, "a cache that cannot be written costs a warning", "[language]") {
  const Tensor expected = embed(folder);
  const ScopedVariable blocked("CONTACTNET_CACHE", weights_file / "below a file");
  std::string warning;
  const auto keep = [&](Severity, std::string_view message) { warning = message; };
  const Context watched({.device = "cpu", .observer = {.on_message = keep}});
  CHECK(same(LanguageModel(watched, folder).run("MKVLAGHWDE").embeddings, expected));
  CHECK_THAT(warning, ContainsSubstring("CONTACTNET_CACHE"));
}

TEST_CASE_METHOD(Files, "weights may be in 16 bits, in parts, unaligned or unprefixed",
                 "[language]") {
  NamedTensors halves;
  NamedTensors singles;
  for (const auto& [name, tensor] : weights) {
    if (!name.ends_with("dense.weight")) {
      singles[name.substr(4)] = tensor;
      continue;
    }
    const bool brain = name.find("layer.0") != std::string::npos;
    const Tensor& half = halves[name] =
        Tensor::zeros(tensor.shape(), brain ? DType::bfloat16 : DType::float16);
    context.kernels().pointwise().convert(tensor, half);
    context.kernels().pointwise().convert(half, tensor);
  }
  save();
  const Tensor expected = embed(folder, true);
  singles["a byte that comes first"] = Tensor::zeros({1}, DType::uint8);
  fs::remove(weights_file);
  write_safetensors(folder / "1.safetensors", halves);
  write_safetensors(folder / "2.safetensors", singles);
  const fs::path index = folder / "model.safetensors.index.json";
  write_file(index, R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}})");
  CHECK(same(embed(folder, true), expected));
  write_file(index, R"({"weight_map": {"a": "../1.safetensors"}})");
  CHECK_THROWS_WITH(embed(folder), ContainsSubstring("index is damaged"));
}

TEST_CASE_METHOD(Files, "a cut-off or foreign file is refused by name", "[language]") {
  const auto check_refusal = [&](const char* file, const std::string& bytes, const char* cause) {
    const std::string sound = read_file(folder / file);
    write_file(folder / file, bytes);
    CHECK_THROWS_AS(embed(folder), InputError);
    CHECK_THROWS_WITH(embed(folder), ContainsSubstring(file) && ContainsSubstring(cause));
    write_file(folder / file, sound);
  };
  const std::string sound = read_file(weights_file);
  check_refusal("model.safetensors", sound.substr(0, sound.size() - 1), "cut off");
  check_refusal("model.safetensors", sound.substr(0, 100), "cut off");
  check_refusal("model.safetensors", "", "not a safetensors file");
  check_refusal("model.safetensors", "<html>Sign in</html>", "not a safetensors file");
  check_refusal("model.safetensors", "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
  check_refusal("vocab.txt", "[CLS]\nthe\n", "vocabulary");
  check_refusal("config.json", "{", "not an ESM-2");
  const auto config_with = [&](const char* key, const nlohmann::json& value) {
    nlohmann::json config = nlohmann::json::parse(read_file(folder / "config.json"));
    config[key] = value;
    return config.dump();
  };
  check_refusal("config.json", config_with("model_type", "bert"), "\"bert\"");
  check_refusal("config.json", config_with("position_embedding_type", "absolute"), "rotary");
  check_refusal("config.json", config_with("num_attention_heads", 2), "even width");
  check_refusal("config.json", config_with("intermediate_size", 38), "implies [38");

  weights["esm.encoder.layer.0.output.dense.weight"].data()[3] = NAN;
  save();
  CHECK_THROWS_WITH(embed(folder), ContainsSubstring("weights are damaged"));
  CHECK_THROWS_WITH(embed(folder, true), ContainsSubstring("weights are damaged"));
  weights.erase("esm.contact_head.regression.bias");
  save();
  CHECK_THROWS_WITH(embed(folder), ContainsSubstring("regression.bias is missing"));
}

TEST_CASE_METHOD(Files, "a header with any byte changed loads or is refused", "[language]") {
  const std::string sound = read_file(weights_file);
  const Tensor expected = embed(folder, true);
  const auto header_end = static_cast<int64_t>(sound.find("}} "));
  Random random{1};
  int refused = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string bytes = sound;
    bytes[random.integer(0, header_end)] = "0179-,]\"e"[random.integer(0, 8)];
    write_file(weights_file, bytes);
    try {
      const Tensor embeddings = embed(folder, true);
      CHECK(same(embeddings, expected));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 40);
}

}  // namespace
}  // namespace contactnet::test
