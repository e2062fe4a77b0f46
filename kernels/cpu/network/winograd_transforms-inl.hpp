// Compiled once for each vector width, so the guard toggles.
#if defined(CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL
#undef CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL
#else
#define CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL
#endif

// Winograd's transforms along one axis, for a filter of K taps and six outputs. They use K + 5
// points: zero, some pairs p and -p, and infinity.
//
//   outputs = PowerSums<6>(point_scale * Evaluate<K>(taps) * Interpolate(inputs))
//
// PowerSums is the transpose of Evaluate, so exchanging taps with outputs gives the taps' gradient.

#include <array>
#include <utility>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

inline constexpr int tile_outputs = 6;

/// Calls body<0>() to body<Count - 1>().
template <int Count, typename Body>
HWY_INLINE void unrolled(Body body) {
  [&]<int... Index>(std::integer_sequence<int, Index...>) __attribute__((always_inline)) {
    (body.template operator()<Index>(), ...);
  }(std::make_integer_sequence<int, Count>());
}

template <int Kernel>
struct Points {
  static constexpr int count = tile_outputs + Kernel - 1;
  static constexpr int pairs = count / 2 - 1;
  /// Of those with few bits, which keep every coefficient exact, these amplify rounding least.
  static constexpr std::array<double, 4> positive =
      Kernel == 3 ? std::array{1.0, 2.0, 0.5, 0.0} : std::array{0.4375, 0.8125, 1.25, 2.25};

  static constexpr float power(int pair, int exponent) {
    double result = 1;
    for (; exponent > 0; --exponent) result *= positive[pair];
    return static_cast<float>(result);
  }

  /// In powers of x^2, the polynomial whose roots are all pairs but one; all, if that is `pairs`.
  static constexpr std::array<float, pairs + 1> without(int left_out) {
    std::array<float, pairs + 1> result{1};
    for (int pair = 0; pair < pairs; ++pair) {
      if (pair == left_out) continue;
      for (int k = pairs; k >= 0; --k)
        result[k] = (k > 0 ? result[k - 1] : 0) - power(pair, 2) * result[k];
    }
    return result;
  }

  static constexpr std::array<double, count> scales() {
    std::array<double, count> result{1.0 / without(pairs)[0]};
    for (int pair = 0; pair < pairs; ++pair) {
      double value = 2 * power(pair, 2);
      for (int other = 0; other < pairs; ++other)
        value *= other == pair ? 1 : power(pair, 2) - power(other, 2);
      result[2 * pair + 1] = result[2 * pair + 2] = 1 / value;
    }
    result.back() = 1;
    return result;
  }
};

/// Some CPUs add on other pipes than they multiply on.
HWY_INLINE Vector plus_times(Vector base, float factor, Vector x) {
  if (factor == 1) return base + x;
  if (factor == -1) return base - x;
  return hn::MulAdd(splat(factor), x, base);
}

template <int Kernel>
struct Interpolate {
  using Own = Points<Kernel>;
  static constexpr int inputs = Own::count;
  static constexpr int outputs = Own::count;

  static HWY_INLINE void apply(const Vector* d, Vector* t) {
    t[0] = every_other<Own::pairs>(d);
    unrolled<Own::pairs>([&]<int Pair>() __attribute__((always_inline)) {
      const Vector odd = every_other<Pair>(d + 1);
      const Vector even = every_other<Pair>(d + 2);
      constexpr float point = Own::power(Pair, 1);
      t[2 * Pair + 1] = plus_times(even, point, odd);
      t[2 * Pair + 2] = plus_times(even, -point, odd);
    });
    t[outputs - 1] = every_other<Own::pairs>(d + 1);
  }

  template <int LeftOut>
  static HWY_INLINE Vector every_other(const Vector* d) {
    constexpr int degree = LeftOut == Own::pairs ? Own::pairs : Own::pairs - 1;
    Vector sum = d[2 * degree];
    unrolled<degree>([&]<int K>() __attribute__((always_inline)) {
      constexpr float factor = Own::without(LeftOut)[K];
      sum = plus_times(sum, factor, d[2 * K]);
    });
    return sum;
  }
};

/// A polynomial's values at the points, from its coefficients.
template <int Kernel, int Terms>
struct Evaluate {
  using Own = Points<Kernel>;
  static constexpr int inputs = Terms;
  static constexpr int outputs = Own::count;

  static HWY_INLINE void apply(const Vector* x, Vector* t) {
    t[0] = x[0];
    unrolled<Own::pairs>([&]<int Pair>() __attribute__((always_inline)) {
      Vector halves[] = {x[0], x[1]};
      unrolled<Terms - 2>([&]<int K>() __attribute__((always_inline)) {
        constexpr float factor = Own::power(Pair, K + 2 - K % 2);
        halves[K % 2] = plus_times(halves[K % 2], factor, x[K + 2]);
      });
      constexpr float point = Own::power(Pair, 1);
      t[2 * Pair + 1] = plus_times(halves[0], point, halves[1]);
      t[2 * Pair + 2] = plus_times(halves[0], -point, halves[1]);
    });
    t[outputs - 1] = x[Terms - 1];
  }
};

/// y(n) = the sum over the points p of p^n m(p).
template <int Kernel, int Terms>
struct PowerSums {
  using Own = Points<Kernel>;
  static constexpr int inputs = Own::count;
  static constexpr int outputs = Terms;

  static HWY_INLINE void apply(const Vector* m, Vector* y) {
    unrolled<Own::pairs>([&]<int Pair>() __attribute__((always_inline)) {
      const Vector paired[] = {m[2 * Pair + 1] + m[2 * Pair + 2],
                               m[2 * Pair + 1] - m[2 * Pair + 2]};
      unrolled<Terms>([&]<int N>() __attribute__((always_inline)) {
        constexpr float factor = Own::power(Pair, N);
        if constexpr (Pair > 0) {
          y[N] = plus_times(y[N], factor, paired[N % 2]);
        } else if constexpr (N == 0 || N == Terms - 1) {
          y[N] = plus_times(m[N == 0 ? 0 : inputs - 1], factor, paired[N % 2]);
        } else {
          y[N] = factor == 1 ? paired[N % 2] : splat(factor) * paired[N % 2];
        }
      });
    });
  }
};

/// read(k) gives each input in turn, and write(k, vector) takes each output in turn.
template <typename Transform, typename Read, typename Write>
HWY_INLINE void transform_line(Read read, Write write) {
  Vector before[Transform::inputs];
  Vector after[Transform::outputs];
  HWY_UNROLL(10)
  for (int k = 0; k < Transform::inputs; ++k) before[k] = read(k);
  Transform::apply(before, after);
  HWY_UNROLL(10)
  for (int k = 0; k < Transform::outputs; ++k) write(k, after[k]);
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
