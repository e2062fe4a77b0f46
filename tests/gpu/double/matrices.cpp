#include "tests/gpu/double/matrices.hpp"

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/ledger.hpp"
#include "tests/gpu/double/memory.hpp"
#include "tests/gpu/double/numbers.hpp"

namespace gpu_double {
namespace {

template <typename Body>
auto with_type(cudaDataType type, const Body& body) {
  if (type == CUDA_R_16F) return body(__half{});
  if (type == CUDA_R_16BF) return body(__nv_bfloat16{});
  if (type != CUDA_R_32F) fail("this number type is not modelled");
  return body(float{});
}

}  // namespace

int64_t Operand::element_bytes() const {
  return with_type(type, [](auto element) { return sizeof element; });
}

Operand Operand::shifted(int64_t elements) const {
  return {static_cast<const char*>(first) + elements * element_bytes(), type, length, runs, step};
}

void Operand::check() const {
  if (runs * length == 0) return;
  require_on_card(first, ((runs - 1) * step + length) * element_bytes(), element_bytes());
}

std::vector<float> Operand::read() const {
  check();
  std::vector<float> values(runs * length);
  with_type(type, [&]<typename T>(T) {
    for (int64_t run = 0; run < runs; ++run) {
      widen_all(static_cast<const T*>(first) + run * step, length, values.data() + run * length);
    }
  });
  return values;
}

void Operand::write(const std::vector<float>& values) const {
  check();
  with_type(type, [&]<typename T>(T) {
    for (int64_t run = 0; run < runs; ++run) {
      T* target = static_cast<T*>(const_cast<void*>(first)) + run * step;
      for (int64_t k = 0; k < length; ++k) target[k] = narrow<T>(values[run * length + k]);
    }
  });
}

void count_flops(cudaDataType type, double flops) {
  const auto turn = take_turn();
  if (type == CUDA_R_64F) {
    ledger.float64_flops += flops;
  } else {
    (type == CUDA_R_32F ? ledger.float32_flops : ledger.tensor_core_flops) += flops;
  }
}

}  // namespace gpu_double
