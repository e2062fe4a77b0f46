#include <contactnet/data/features/contact_energies.hpp>

#include <array>

#include <contactnet/data/alignment.hpp>

namespace contactnet {
namespace {

// The lower triangle, in hundredths. Threonine is the scale's reference.
// clang-format off
constexpr std::array<int, 210> hundredths = {
    -20,  // A
    -26, -134,  // C
    30, 38, 27,  // D
    43, 46, 40, 45,  // E
    -33, -53, 48, 34, -82,  // F
    -3, -9, 17, 48, 11, -20,  // G
    21, -19, -22, -11, -19, 23, -33,  // H
    -35, -48, 54, 38, -65, 21, 19, -60,  // I
    20, 35, -69, -87, 11, 12, 26, 21, 38,  // K
    -37, -50, 62, 37, -78, 14, 10, -79, 16, -81,  // L
    -23, -49, 62, 24, -89, 8, -17, -60, 22, -68, -56,  // M
    24, 28, -12, -1, 29, 10, 10, 55, -14, 36, 32, -4,  // N
    7, -18, 25, 26, -19, -1, -5, 5, 12, -8, -16, 13, -7,  // P
    21, 4, 12, 10, -4, 20, 22, 14, -20, 8, -1, -5, -5, 14,  // Q
    27, 32, -71, -75, 8, 14, 4, 18, 50, 9, 17, 2, -2, -12, 13,  // R
    15, 9, 1, 10, 10, 10, 15, 35, 10, 26, 32, 14, 17, 25, 12, 13,  // S
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,  // T
    -38, -51, 66, 41, -67, 4, 18, -68, 16, -80, -47, 39, -8, 17, 17, 25, 0, -72,  // V
    -40, -74, 6, -15, -78, -24, -46, -65, -28, -70, -94, -9, -73, -11, -41, 7, 0, -62, -74,  // W
    -15, -16, -7, -16, -49, -4, -21, -33, -40, -44, -51, 1, -40, -18, -37, 7, 0, -27, -55, -27,  // Y
};
// clang-format on

}  // namespace

Tensor contact_energies() {
  Tensor energies = Tensor::zeros({state_count, state_count});
  const int* next = hundredths.data();
  for (int a = 1; a < state_count; ++a) {
    for (int b = 1; b <= a; ++b) {
      energies.data()[a * state_count + b] = energies.data()[b * state_count + a] =
          static_cast<float>(*next++) / 100;
    }
  }
  return energies;
}

}  // namespace contactnet
