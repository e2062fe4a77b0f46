// Against what the published tools print.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fstream>
#include <iterator>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/features/contact_energies.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/statistics.hpp>

#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

std::filesystem::path plectasin(const std::string& extension) {
  return shared_path("reference/small/3e7u." + extension);
}

Tensor read_numbers(const std::filesystem::path& path) {
  std::ifstream file(path);
  const std::vector<float> numbers(std::istream_iterator<float>(file), {});
  return Tensor::from({std::ssize(numbers)}, numbers);
}

TEST_CASE("weights are ResPRE's", "[features][device]") {
  const Context context = each_device();
  const auto [rows, weights] = GENERATE(table<std::string, std::string>(
      {{"reference/small/3e7u.aln", "reference/small/3e7u.weights.txt"},
       {"formats/alignments/T0759-D1.aln", "formats/profiles/T0759-D1.respre.weight"}}));
  const Alignment alignment = read_alignment(shared_path(rows));
  AlignmentFeatures features(context, alignment);
  const Tensor found = Tensor::from({alignment.depth()}, features.weights());
  CHECK(worst_error(context, found, read_numbers(shared_path(weights))) < 1e-6);
}

TEST_CASE("pair features are those of the published tools", "[features][device]") {
  const Context context = each_device();
  const Alignment alignment = read_alignment(plectasin("aln"));
  AlignmentFeatures features(context, alignment);

  SECTION("ResPRE") {
    const Tensor expected =
        precision_from_file_layout(context, read_npy(plectasin("precision.npy")));
    const Tensor precision = context.memory().to_host(features.precision());
    CHECK(off_diagonal_error(precision, expected) < precision_tolerance(context.device()));
    CHECK(worst_error(context, precision, expected) < precision_tolerance(context.device()));
  }
  SECTION("FreeContact") {
    const Tensor expected = matrix_from_map(read_contact_map(plectasin("freecontact")));
    CHECK(worst_error(context, features.couplings(CouplingMethod::mfdca), expected) < 1e-4);
  }
  SECTION("alnstats") {
    const Tensor lines = read_numbers(plectasin("pairstats"));
    const Tensor expected = Tensor::zeros({40, 40});
    for (int64_t at = 0; at < lines.size(); at += 5) {
      const int i = static_cast<int>(lines.data()[at]) - 1;
      const int j = static_cast<int>(lines.data()[at + 1]) - 1;
      expected.data()[i * 40 + j] = expected.data()[j * 40 + i] = lines.data()[at + 2];
    }
    CHECK(worst_error(context, features.potential(), expected) < 2e-6);
  }
  SECTION("CCMpred, which stops early") {
    const auto scores = [](const Tensor& matrix) {
      std::vector<double> values;
      for (int k = 0; k < 40 * 40; ++k) {
        if (k / 40 < k % 40) values.push_back(matrix.values()[k]);
      }
      return values;
    };
    const Tensor expected = read_numbers(plectasin("ccmpred.mat")).reshaped({40, 40});
    CHECK(pearson(scores(features.couplings(CouplingMethod::plmdca)), scores(expected)) > 0.94);
  }
}

TEST_CASE("the contact energies are the published table", "[features]") {
  std::ifstream file(shared_path("reference/contact_potential.tsv"));
  std::string letters(20, ' ');
  for (char& letter : letters) file >> letter;
  Tensor expected = Tensor::zeros({state_count, state_count});
  for (char row = 0; file >> row;) {
    for (const char column : letters) {
      file >> expected.data()[state_letters.find(row) * state_count + state_letters.find(column)];
    }
  }
  CHECK(worst_error(cpu_context(), contact_energies(), expected) == 0);
}

}  // namespace
}  // namespace contactnet::test
