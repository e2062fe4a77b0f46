// Compiled once for each vector width, so the guard toggles.
#if defined(CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL
#undef CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL
#else
#define CONTACTNET_NETWORK_WINOGRAD_TRANSFORMS_INL
#endif

// Winograd's transforms for a tile of 8, on the points 0, 1, -1, 2, -2, 1/2, -1/2 and infinity.
// A filter of K taps gives 9 - K outputs:
//
//   outputs = PowerSums<9 - K>(point_scale * Evaluate<K>(taps) * Interpolate(inputs))
//
// PowerSums is the transpose of Evaluate, so exchanging taps with outputs gives the taps' gradient.

#include <array>

#include <contactnet/kernels/cpu/network/vectors-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::HWY_NAMESPACE {

inline constexpr int tile_size = 8;
inline constexpr int tile_points = tile_size * tile_size;

constexpr float point_scale(int point) {
  constexpr std::array<float, tile_size> scales = {1,         -2.0F / 9,  -2.0F / 9,  1.0F / 90,
                                                   1.0F / 90, 32.0F / 45, 32.0F / 45, 1};
  return scales[point / tile_size] * scales[point % tile_size];
}

HWY_INLINE Vector plus_times(Vector base, float factor, Vector x) {
  return hn::MulAdd(splat(factor), x, base);
}

struct Interpolate {
  static constexpr int inputs = tile_size;
  static constexpr int outputs = tile_size;

  static HWY_INLINE void apply(const Vector* d, Vector* t) {
    const Vector even[] = {plus_times(d[2] + d[6], -4.25F, d[4]),
                           plus_times(plus_times(d[6], 0.25F, d[2]), -1.25F, d[4]),
                           plus_times(plus_times(d[6], 4, d[2]), -5, d[4])};
    const Vector odd1 = plus_times(d[1] + d[5], -4.25F, d[3]);
    const Vector half_odd2 = plus_times(plus_times(d[5], 0.25F, d[1]), -1.25F, d[3]);
    const Vector twice_odd3 = plus_times(plus_times(d[5], 4, d[1]), -5, d[3]);
    t[0] = plus_times(d[0] - d[6], 5.25F, d[4] - d[2]);
    t[1] = even[0] + odd1;
    t[2] = even[0] - odd1;
    t[3] = plus_times(even[1], 2, half_odd2);
    t[4] = plus_times(even[1], -2, half_odd2);
    t[5] = plus_times(even[2], 0.5F, twice_odd3);
    t[6] = plus_times(even[2], -0.5F, twice_odd3);
    t[7] = plus_times(d[7] - d[1], 5.25F, d[3] - d[5]);
  }
};

/// A polynomial's values at the points, from its coefficients.
template <int Terms>
struct Evaluate {
  static constexpr int inputs = Terms;
  static constexpr int outputs = tile_size;

  static HWY_INLINE void apply(const Vector* x, Vector* t) {
    t[0] = x[0];
    at_both_signs(x, 1, t + 1);
    at_both_signs(x, 2, t + 3);
    at_both_signs(x, 0.5F, t + 5);
    t[7] = x[Terms - 1];
  }

  static HWY_INLINE void at_both_signs(const Vector* x, float point, Vector* t) {
    Vector halves[] = {x[0], x[1]};
    float power = 1;
    HWY_UNROLL(4)
    for (int term = 2; term < Terms; ++term) {
      if (term % 2 == 0) power *= point * point;
      halves[term % 2] = plus_times(halves[term % 2], power, x[term]);
    }
    t[0] = plus_times(halves[0], point, halves[1]);
    t[1] = plus_times(halves[0], -point, halves[1]);
  }
};

/// y(n) = the sum over the points p of p^n m(p).
template <int Terms>
struct PowerSums {
  static constexpr int inputs = tile_size;
  static constexpr int outputs = Terms;

  static HWY_INLINE void apply(const Vector* m, Vector* y) {
    const Vector paired[2][3] = {{m[1] + m[2], m[3] + m[4], m[5] + m[6]},
                                 {m[1] - m[2], m[3] - m[4], m[5] - m[6]}};
    y[0] = (m[0] + paired[0][0]) + (paired[0][1] + paired[0][2]);
    HWY_UNROLL(5)
    for (int term = 1; term < Terms; ++term) {
      const Vector* sums = paired[term % 2];
      const auto power = static_cast<float>(1 << term);
      y[term] = plus_times(plus_times(sums[0], power, sums[1]), 1 / power, sums[2]);
    }
    y[Terms - 1] += m[7];
  }
};

/// Applies a transform along both axes. read(row, column) gives the input, and write(index, vector)
/// takes the output at a row-major index.
template <typename Transform, typename Read, typename Write>
HWY_INLINE void transform_tile(Read read, Write write) {
  constexpr int inputs = Transform::inputs;
  constexpr int outputs = Transform::outputs;
  Vector halfway[outputs][inputs];
  Vector before[inputs];
  Vector after[outputs];
  HWY_UNROLL(1)
  for (int row = 0; row < inputs; ++row) {
    HWY_UNROLL(8)
    for (int column = 0; column < inputs; ++column) before[column] = read(row, column);
    Transform::apply(before, after);
    HWY_UNROLL(8)
    for (int column = 0; column < outputs; ++column) halfway[column][row] = after[column];
  }
  HWY_UNROLL(1)
  for (int column = 0; column < outputs; ++column) {
    Transform::apply(halfway[column], after);
    HWY_UNROLL(8)
    for (int row = 0; row < outputs; ++row) write(row * outputs + column, after[row]);
  }
}

}  // namespace contactnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
