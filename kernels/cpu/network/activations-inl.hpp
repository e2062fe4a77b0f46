// Compiled once for each vector width, so the guard toggles.
#if defined(CONTACTNET_NETWORK_ACTIVATIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_NETWORK_ACTIVATIONS_INL
#undef CONTACTNET_NETWORK_ACTIVATIONS_INL
#else
#define CONTACTNET_NETWORK_ACTIVATIONS_INL
#endif

// The activations of elementwise.hpp, a vector at a time.

#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>
#include <contactnet/kernels/elementwise.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

/// For x within 80 of zero, in half of the operations of Highway's. Its relative error is 2e-7, and
/// 3e-9 |x| more.
HWY_INLINE Vector bounded_exp(Vector x) {
  // Adding this rounds to a whole number, and leaves its exponent field in the lowest bits.
  const Vector rounder = splat(0x1.8p23F + 127);
  const Vector shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), rounder);
  const Vector rest = hn::NegMulAdd(shifted - rounder, splat(std::numbers::ln2_v<float>), x);
  Vector series = hn::MulAdd(rest, splat(0.00829031584F), splat(0.0418979366F));
  series = hn::MulAdd(rest, series, splat(0.166676362F));
  series = hn::MulAdd(rest, series, splat(0.499991495F));
  series = hn::MulAdd(rest, series, splat(0.999999707F));
  const auto power = hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Floats>(), shifted));
  return hn::MulAdd(rest, series, splat(1)) * hn::BitCast(Floats(), power);
}

/// exp(-x^2 / 2).
HWY_INLINE Vector bell(Vector x) {
  return hn::Exp(Floats(), x * x * splat(-0.5F));
}

/// Within 1e-7, by formula 26.2.17 of Abramowitz and Stegun.
HWY_INLINE Vector normal_share(Vector x, Vector bell_of_x) {
  const Vector t = splat(1) / hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1));
  Vector series = hn::MulAdd(t, splat(1.330274429F), splat(-1.821255978F));
  series = hn::MulAdd(t, series, splat(1.781477937F));
  series = hn::MulAdd(t, series, splat(-0.356563782F));
  series = hn::MulAdd(t, series, splat(0.319381530F));
  const Vector tail = series * t * splat(0.39894228F) * bell_of_x;
  return hn::IfThenElse(x < splat(0), tail, splat(1) - tail);
}

template <Activation Kind>
HWY_INLINE Vector activate(Vector x) {
  if constexpr (Kind == Activation::relu) {
    return hn::IfThenZeroElse(x < splat(0), x);
  } else if constexpr (Kind == Activation::elu) {
    return hn::IfThenElse(x < splat(0), bounded_exp(hn::Max(x, splat(-20))) - splat(1), x);
  } else if constexpr (Kind == Activation::sigmoid) {
    const Vector small = hn::Exp(Floats(), hn::Neg(hn::Abs(x)));
    const Vector result = hn::IfThenElse(x < splat(0), small, splat(1)) / (splat(1) + small);
    return hn::IfThenElse(hn::IsNaN(x), x, result);
  } else if constexpr (Kind == Activation::gelu) {
    return x * normal_share(x, bell(x));
  } else {
    static_assert(Kind == Activation::identity, "this activation has no vector form");
    return x;
  }
}

template <Activation Kind>
HWY_INLINE Vector activation_slope([[maybe_unused]] Vector at) {
  if constexpr (Kind == Activation::relu) {
    return hn::IfThenElseZero(at > splat(0), splat(1));
  } else if constexpr (Kind == Activation::elu) {
    return hn::IfThenElse(at > splat(0), splat(1), at + splat(1));
  } else if constexpr (Kind == Activation::sigmoid) {
    return at * (splat(1) - at);
  } else if constexpr (Kind == Activation::gelu) {
    const Vector height = bell(at);
    return hn::MulAdd(at * splat(0.39894228F), height, normal_share(at, height));
  } else {
    static_assert(Kind == Activation::identity, "this activation's slope has no vector form");
    return splat(1);
  }
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
