// The paths that only long or deep alignments take on a GPU, against the CPU.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>

#include <contactnet/data/features/alignment_features.hpp>
#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

struct WithoutEigensolver {
  static constexpr const char* setting = "CONTACTNET_GPU_EIGENSOLVER";
  WithoutEigensolver() { setenv(setting, "off", 1); }
  ~WithoutEigensolver() { unsetenv(setting); }
};

}  // namespace

TEST_CASE("two distant subfamilies, and so one large eigenvalue, cost no accuracy", "[device]") {
  const Context gpu = gpu_context();
  Random random{7};
  Alignment alignment = random_family(40, 2, random);
  for (int64_t i = 0; i < 40; ++i) alignment.states[40 + i] = 20 - alignment.states[i];
  for (int64_t cell = 0; cell < 500 * 40; ++cell) {
    const uint8_t founder = alignment.states[cell % 80];
    alignment.states.push_back(random.chance(0.15F) ? random.integer(0, 20) : founder);
  }
  const Tensor expected = AlignmentFeatures(cpu_context(), alignment).precision();
  const auto error = [&] {
    return off_diagonal_error(gpu.memory().to_host(AlignmentFeatures(gpu, alignment).precision()),
                              expected);
  };
  CHECK(error() < 1e-4);
  const WithoutEigensolver products_only;
  CHECK(error() < 1e-4);
}

TEST_CASE("products alone give the precision matrix", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  const auto [length, depth] =
      GENERATE(table<int64_t, int64_t>({{1, 1}, {2, 7}, {31, 3}, {40, 900}}));
  Random random{5};
  const Alignment alignment = random_family(length, depth, random);
  const Tensor expected = AlignmentFeatures(cpu, alignment).precision();
  const WithoutEigensolver products_only;
  const Tensor found = gpu.memory().to_host(AlignmentFeatures(gpu, alignment).precision());
  CAPTURE(length, depth);
  CHECK(off_diagonal_error(found, expected) < 2e-4);
  CHECK(worst_error(gpu, found, expected) < 2e-4);
}

TEST_CASE("an alignment that is taken in several parts gives the CPU's features", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  Random random{6};
  const Alignment alignment = random_family(11, 16'411, random);
  AlignmentFeatures found(gpu, alignment);
  AlignmentFeatures expected(cpu, alignment);
  CHECK(std::ranges::equal(found.weights(), expected.weights()));
  CHECK(off_diagonal_error(gpu.memory().to_host(found.precision()), expected.precision()) < 2e-4);
  CHECK(worst_error(gpu, found.potential(), expected.potential()) < 1e-4);
  const auto error = [&](CouplingMethod method) {
    return worst_error(gpu, found.couplings(method), expected.couplings(method));
  };
  CHECK(error(CouplingMethod::mi) < 1e-4);
  CHECK(error(CouplingMethod::mfdca) < 1e-3);
  CHECK(error(CouplingMethod::plmdca) < 2e-2);
}

}  // namespace contactnet::test
