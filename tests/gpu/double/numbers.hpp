#pragma once

// The card's number types, to and from float, rounded to nearest even.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cstdint>
#include <type_traits>

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace gpu_double {

template <typename T>
float widen(T x) {
  if constexpr (std::is_same_v<T, __half>) {
    return std::bit_cast<_Float16>(static_cast<__half_raw>(x).x);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return std::bit_cast<float>(uint32_t{static_cast<__nv_bfloat16_raw>(x).x} << 16);
  } else {
    return x;
  }
}

template <typename T>
T narrow(float x) {
  if constexpr (std::is_same_v<T, __half>) {
    return __half_raw{std::bit_cast<uint16_t>(static_cast<_Float16>(x))};
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    const auto bits = std::bit_cast<uint32_t>(x);
    const uint32_t rounded = x != x ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    return __nv_bfloat16_raw{static_cast<uint16_t>(rounded)};
  } else {
    return x;
  }
}

template <typename T>
void widen_all(const T* source, int64_t count, float* target) {
  int64_t done = 0;
#ifdef __F16C__
  // GCC does not vectorise this conversion by itself.
  for (; std::is_same_v<T, __half> && done + 8 <= count; done += 8) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done));
    _mm256_storeu_ps(target + done, _mm256_cvtph_ps(halves));
  }
#endif
  for (; done < count; ++done) target[done] = widen(source[done]);
}

}  // namespace gpu_double
