#include <contactnet/core/error.hpp>
#include <contactnet/kernels/cpu/network/kernels.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/network/conversion.cpp"
#include <hwy/foreach_target.h>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {
namespace {

template <typename Half>
void convert_as(const Tensor& input, const Tensor& result, int64_t begin, int64_t end) {
  const hn::Rebind<Half, Floats> halves;
  if (input.type() == DType::float32) {
    for (int64_t at = begin; at < end; at += lanes) {
      const Vector values = load(input.data() + at, end - at);
      hn::StoreN(hn::DemoteTo(halves, values), halves, result.data<Half>() + at, end - at);
    }
    return;
  }
  for (int64_t at = begin; at < end; at += lanes) {
    const Half* source = input.data<Half>() + at;
    const auto values =
        end - at >= lanes ? hn::LoadU(halves, source) : hn::LoadN(halves, source, end - at);
    store(hn::PromoteTo(Floats(), values), result.data() + at, end - at);
  }
}

}  // namespace

void convert_range(const Tensor& input, const Tensor& result, int64_t begin, int64_t end) {
  if (input.type() == DType::float16 || result.type() == DType::float16) {
    return convert_as<hwy::float16_t>(input, result, begin, end);
  }
  convert_as<hwy::bfloat16_t>(input, result, begin, end);
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu {

HWY_EXPORT(convert_range);

Tensor CpuNetworkKernels::convert(const Tensor& input, DType type) {
  if (input.type() == type) return input;
  if (size_of(input.type()) + size_of(type) != 6) {
    throw Error("only float32 and 16-bit floats convert into each other");
  }
  Tensor result = workers_.memory.empty(input.shape(), type);
  parallel_ranges(workers_.threads, input.size(), [&](int, int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(convert_range)(input, result, begin, end);
  });
  return result;
}

}  // namespace contactnet::cpu
#endif
