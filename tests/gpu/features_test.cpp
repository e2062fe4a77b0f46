// The paths that only long or deep alignments take on a GPU, against the CPU.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <contactnet/data/features/alignment_features.hpp>
#include "tests/support/alignments.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {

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
  const Tensor found = gpu.memory().to_host(AlignmentFeatures(gpu, alignment).precision());
  CHECK(off_diagonal_error(found, expected) < precision_tolerance(Device::cuda));
}

TEST_CASE("matrices that are halved before they are inverted give the CPU's features", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  const auto [length, depth] = GENERATE(table<int64_t, int64_t>({{25, 40}, {61, 9}, {53, 900}}));
  Random random{5};
  const Alignment alignment = random_family(length, depth, random);
  AlignmentFeatures found(gpu, alignment);
  AlignmentFeatures expected(cpu, alignment);
  CAPTURE(length, depth);
  CHECK(off_diagonal_error(gpu.memory().to_host(found.precision()), expected.precision()) <
        precision_tolerance(Device::cuda));
  CHECK(worst_error(gpu, found.couplings(CouplingMethod::mfdca),
                    expected.couplings(CouplingMethod::mfdca)) < 1e-3);
  CHECK(worst_error(gpu, found.covariation().components, expected.covariation().components) < 1e-3);
}

TEST_CASE("an alignment that is taken in several parts gives the CPU's features", "[device]") {
  const Context gpu = gpu_context();
  const Context cpu = cpu_context();
  Random random{6};
  const Alignment alignment = random_family(11, 16'411, random);
  AlignmentFeatures found(gpu, alignment);
  AlignmentFeatures expected(cpu, alignment);
  CHECK(std::ranges::equal(found.weights(), expected.weights()));
  CHECK(off_diagonal_error(gpu.memory().to_host(found.precision()), expected.precision()) <
        precision_tolerance(Device::cuda));
  CHECK(worst_error(gpu, found.potential(), expected.potential()) < 1e-4);
  CHECK(std::ranges::equal(found.residue_weights(), expected.residue_weights()));
  CHECK(worst_error(gpu, found.covariation().overlap, expected.covariation().overlap) < 1e-4);
  CHECK(worst_error(gpu, found.covariation().norms, expected.covariation().norms) < 1e-3);
  const auto error = [&](CouplingMethod method) {
    return worst_error(gpu, found.couplings(method), expected.couplings(method));
  };
  CHECK(error(CouplingMethod::mi) < 1e-4);
  CHECK(error(CouplingMethod::mfdca) < 1e-3);
  CHECK(error(CouplingMethod::plmdca) < 2e-2);
}

}  // namespace contactnet::test
