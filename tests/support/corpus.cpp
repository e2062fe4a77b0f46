#include "tests/support/corpus.hpp"

#include <fmt/format.h>

#include <utility>

#include <contactnet/core/random.hpp>
#include <contactnet/data/alignment.hpp>
#include <contactnet/data/profile.hpp>

namespace contactnet::test {
namespace {

void write_labels(const std::filesystem::path& path, ProfileKind kind, const std::string& query) {
  const Tensor states = Tensor::zeros({std::ssize(query), 3});
  for (size_t i = 0; i < query.size(); ++i) states.data()[3 * i + query[i] % 3] = 1;
  write_profile({kind, query, states}, path);
}

/// A hairpin: residue i touches residue turn - i.
std::string write_chain(const ScratchFolder& folder, const std::string& id, Random& random) {
  const int64_t length = random.integer(18, 26);
  const int64_t turn = length - random.integer(1, 4);
  std::string rows;
  for (int row = 0; row < 60; ++row) {
    std::string letters(length, '-');
    for (int64_t i = 0; i < length; ++i) {
      const bool paired = i <= turn && 2 * i - turn >= 6;
      letters[i] = paired ? letters[turn - i] : state_letters[random.integer(3, 8)];
    }
    rows += letters + "\n";
  }
  const std::string query = rows.substr(0, length);
  std::string contacts = query + "\n";
  for (int64_t i = 0; turn - 2 * i >= 6; ++i)
    contacts += fmt::format("{} {} 0 8 1\n", i + 1, turn - i + 1);
  folder.write(id + ".aln", rows);
  folder.write(id + ".rr", contacts);
  write_labels(folder.path() / (id + ".ss3"), ProfileKind::secondary_structure, query);
  write_labels(folder.path() / (id + ".acc"), ProfileKind::accessibility, query);
  return fmt::format("{0}\t{0}.aln\t{0}.rr\t{0}.ss3\t{0}.acc\n", id);
}

}  // namespace

std::filesystem::path write_training_run(const ScratchFolder& folder, const std::string& model) {
  Random random{5};
  for (const auto& [split, count] : {std::pair{"train", 8}, {"valid", 2}}) {
    std::string manifest = "id\tmsa\tnative\tss_labels\tacc_labels\n";
    for (int chain = 0; chain < count; ++chain)
      manifest += write_chain(folder, fmt::format("{}{}", split, chain), random);
    folder.write(fmt::format("{}.tsv", split), manifest);
  }
  return folder.write("config.yaml",
                      fmt::format("data: {{train: train.tsv, valid: valid.tsv, cache: cache}}\n"
                                  "output: run\n"
                                  "model: {}\n"
                                  "training: {{epochs: 3, batch: 2, crop: 20}}\n"
                                  "optimiser: {{name: adam, learning_rate: 0.01}}\n",
                                  model));
}

}  // namespace contactnet::test
