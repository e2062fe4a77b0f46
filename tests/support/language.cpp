#include "tests/support/language.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include <contactnet/core/files.hpp>
#include <contactnet/models/language/safetensors.hpp>
#include "tests/support/tensors.hpp"

namespace contactnet::test {

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* earlier = std::getenv(name_.c_str())) earlier_ = earlier;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  earlier_ ? setenv(name_.c_str(), earlier_->c_str(), 1) : unsetenv(name_.c_str());
}

TinyEsm::TinyEsm(int64_t seed) {
  Random random{seed};
  const int64_t vocabulary = 4 + std::ssize(letters);
  const auto add_linear = [&](const std::string& name, int64_t outputs, int64_t inputs) {
    weights[name + ".weight"] =
        random_tensor({outputs, inputs}, random, 1.5F / std::sqrt(static_cast<float>(inputs)));
    weights[name + ".bias"] = random_tensor({outputs}, random, 0.3F);
  };
  const auto add_norm = [&](const std::string& name) {
    weights[name + ".weight"] = random_tensor({width}, random);
    weights[name + ".bias"] = random_tensor({width}, random, 0.3F);
  };
  weights["esm.embeddings.word_embeddings.weight"] = random_tensor({vocabulary, width}, random);
  for (int64_t layer = 0; layer < layers; ++layer) {
    const std::string prefix = fmt::format("esm.encoder.layer.{}.", layer);
    for (const char* part : {"self.query", "self.key", "self.value", "output.dense"}) {
      add_linear(prefix + "attention." + part, width, width);
    }
    add_linear(prefix + "intermediate.dense", hidden_width, width);
    add_linear(prefix + "output.dense", width, hidden_width);
    add_norm(prefix + "attention.LayerNorm");
    add_norm(prefix + "LayerNorm");
  }
  add_norm("esm.encoder.emb_layer_norm_after");
  add_linear("esm.contact_head.regression", 1, layers * heads);

  std::filesystem::create_directory(folder);
  write_file(folder / "vocab.txt",
             fmt::format("<cls>\n<pad>\n<eos>\n<unk>\n{}", fmt::join(letters, "\n")));
  write_file(folder / "config.json", nlohmann::json{{"model_type", "esm"},
                                                    {"position_embedding_type", "rotary"},
                                                    {"num_hidden_layers", layers},
                                                    {"num_attention_heads", heads},
                                                    {"hidden_size", width},
                                                    {"intermediate_size", hidden_width},
                                                    {"vocab_size", vocabulary},
                                                    {"layer_norm_eps", 1e-5},
                                                    {"token_dropout", true}}
                                         .dump());
  save();
}

void TinyEsm::save() const {
  write_safetensors(folder / "model.safetensors", weights);
}

std::string random_sequence(int64_t length, Random& random) {
  std::string sequence(length, ' ');
  for (char& letter : sequence) letter = TinyEsm::letters[random.integer(0, 19)];
  return sequence;
}

}  // namespace contactnet::test
