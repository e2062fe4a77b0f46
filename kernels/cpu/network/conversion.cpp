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
    const float* source = input.data();
    auto* target = result.data<Half>();
    for (int64_t at = begin; at < end; at += lanes) {
      const Vector values = load(source + at, end - at);
      hn::StoreN(hn::DemoteTo(halves, values), halves, target + at, end - at);
    }
    return;
  }
  const auto* first = input.data<Half>();
  float* target = result.data();
  for (int64_t at = begin; at < end; at += lanes) {
    const Half* source = first + at;
    const auto values =
        end - at >= lanes ? hn::LoadU(halves, source) : hn::LoadN(halves, source, end - at);
    store(hn::PromoteTo(Floats(), values), target + at, end - at);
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

void CpuPointwise::convert(const Tensor& input, const Tensor& result) {
  const bool narrows = input.type() == DType::float32 && is_half(result.type());
  const bool widens = is_half(input.type()) && result.type() == DType::float32;
  if (!narrows && !widens) throw Error("only float32 and 16-bit floats convert into each other");
  parallel_ranges(workers_.threads, input.size(), [&](int, int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(convert_range)(input, result, begin, end);
  });
}

}  // namespace contactnet::cpu
#endif
