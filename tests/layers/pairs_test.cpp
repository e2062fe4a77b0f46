#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include <contactnet/layers/pairs.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet {

TEST_CASE("a triangle averages over the third residue, as each channel chooses", "[device]") {
  const Context context = test::each_device();
  Random random{6};
  constexpr int64_t channels = 3;
  for (const int64_t length : {1, 5, 17}) {
    const Shape shape = {2, length, length, channels};
    const Tensor choice = test::random_tensor(shape, random, 2);
    const Tensor values = test::random_tensor(shape, random);
    const Tensor expected = Tensor::zeros(shape);
    for (int64_t at = 0; at < expected.size(); ++at) {
      const int64_t c = at % channels;
      const int64_t j = at / channels % length;
      const int64_t row = at / channels / length;
      double sum = 0;
      double total = 0;
      for (int64_t k = 0; k < length; ++k) {
        const double weight = std::exp(choice.data()[(row * length + k) * channels + c]);
        sum += weight * values.data()[((row - row % length + k) * length + j) * channels + c];
        total += weight;
      }
      expected.data()[at] = static_cast<float>(sum / total);
    }
    Memory& memory = context.memory();
    LayerCall call{.context = context,
                   .inputs = {memory.to_device(choice), memory.to_device(values)}};
    CHECK(test::worst_error(context, Triangle().forward(call), expected) < 1e-5);
  }
}

}  // namespace contactnet
