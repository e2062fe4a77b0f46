#pragma once

// Activations of any type, read and written as short vectors of float.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include <contactnet/core/error.hpp>
#include <contactnet/core/tensor.hpp>

namespace contactnet::cuda {

constexpr int pack_alignment = 16;
constexpr int pack_width = 8;

template <typename T, int N>
struct alignas(N == 1 ? alignof(T) : pack_alignment) Pack {
  T values[N];

  __device__ T& operator[](int lane) { return values[lane]; }
  __device__ const T& operator[](int lane) const { return values[lane]; }
};

/// An activation would turn an infinity back into a plausible number, so a value at the end of
/// float16's range becomes a NaN, which reaches the network's output. Reading does this as well as
/// writing, because cuDNN and cuBLAS store infinities.
__device__ inline float nan_beyond_float16(float x) {
  constexpr float largest = 65504;
  return fabsf(x) < largest ? x : NAN;
}

/// The same for a sum that is never stored as a T.
template <typename T>
__device__ float in_range_of(float x) {
  return std::is_same_v<T, __half> ? nan_beyond_float16(x) : x;
}

__device__ inline float widen(float x) {
  return x;
}
__device__ inline float widen(__half x) {
  return nan_beyond_float16(__half2float(x));
}
__device__ inline float widen(__nv_bfloat16 x) {
  return __bfloat162float(x);
}

__device__ inline void narrow(float x, float& target) {
  target = x;
}
__device__ inline void narrow(float x, __half& target) {
  target = __float2half_rn(nan_beyond_float16(x));
}
__device__ inline void narrow(float x, __nv_bfloat16& target) {
  target = __float2bfloat16_rn(x);
}

template <int N, typename T>
__device__ Pack<float, N> load(const T* source) {
  const Pack<T, N> stored = *reinterpret_cast<const Pack<T, N>*>(source);
  Pack<float, N> result;
  for (int lane = 0; lane < N; ++lane) result[lane] = widen(stored[lane]);
  return result;
}

template <int N, typename T>
__device__ void store(const Pack<float, N>& values, T* target) {
  Pack<T, N> stored;
  for (int lane = 0; lane < N; ++lane) narrow(values[lane], stored[lane]);
  *reinterpret_cast<Pack<T, N>*>(target) = stored;
}

template <int N>
__device__ void add(Pack<float, N>& sum, const Pack<float, N>& term) {
  for (int lane = 0; lane < N; ++lane) sum[lane] += term[lane];
}

/// The sum of `count` packs that lie `stride` elements apart.
template <int N, typename T>
__device__ Pack<float, N> strided_sum(const T* first, int64_t stride, int64_t count) {
  Pack<float, N> sum{};
  for (int64_t term = 0; term < count; ++term) add(sum, load<N>(first + term * stride));
  return sum;
}

/// Calls body<T>() for the element type.
template <typename Body>
void with_type(DType type, const Body& body) {
  switch (type) {
    case DType::float32:
      return body.template operator()<float>();
    case DType::float16:
      return body.template operator()<__half>();
    case DType::bfloat16:
      return body.template operator()<__nv_bfloat16>();
    default:
      throw Error("activations must be float32, float16 or bfloat16");
  }
}

/// Whether pack_width divides `run`, and every tensor starts on a pack's boundary or is absent.
inline bool holds_packs(int64_t run, std::initializer_list<Tensor> tensors) {
  const auto aligned = [](const Tensor& tensor) {
    return reinterpret_cast<uintptr_t>(tensor.data<void>()) % pack_alignment == 0;
  };
  return run % pack_width == 0 && std::all_of(tensors.begin(), tensors.end(), aligned);
}

/// Calls body<T, N>(), where N is pack_width if the tensors hold packs, and otherwise 1.
template <typename Body>
void with_packs(DType type, int64_t run, std::initializer_list<Tensor> tensors, const Body& body) {
  const bool wide = holds_packs(run, tensors);
  with_type(type, [&]<typename T>() {
    if (wide) {
      body.template operator()<T, pack_width>();
    } else {
      body.template operator()<T, 1>();
    }
  });
}

}  // namespace contactnet::cuda
