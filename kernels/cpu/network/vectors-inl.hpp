// Compiled once for each vector width, so the guard toggles.
#if defined(CONTACTNET_NETWORK_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_NETWORK_VECTORS_INL
#undef CONTACTNET_NETWORK_VECTORS_INL
#else
#define CONTACTNET_NETWORK_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr int64_t lanes = hn::MaxLanes(Floats());

HWY_INLINE Vector splat(float value) {
  return hn::Set(Floats(), value);
}
HWY_INLINE Vector load(const float* source) {
  return hn::LoadU(Floats(), source);
}
HWY_INLINE void store(Vector vector, float* target) {
  hn::StoreU(vector, Floats(), target);
}

/// These two touch no more than the `left` values that remain. Missing lanes load as zero.
HWY_INLINE Vector load(const float* source, int64_t left) {
  return HWY_LIKELY(left >= lanes) ? load(source) : hn::LoadN(Floats(), source, left);
}
HWY_INLINE void store(Vector vector, float* target, int64_t left) {
  if (HWY_LIKELY(left >= lanes)) return store(vector, target);
  hn::StoreN(vector, Floats(), target, left);
}

/// From values[at] on, or `otherwise` if there are no values.
HWY_INLINE Vector load_or(const float* values, int64_t at, int64_t left, float otherwise) {
  return values == nullptr ? splat(otherwise) : load(values + at, left);
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
