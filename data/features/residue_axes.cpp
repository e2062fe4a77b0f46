#include <contactnet/data/features/residue_axes.hpp>

#include <array>

namespace contactnet {

// The first four are the leading components of the filters that networks learn from whole blocks:
// charge, bulk, small and hydrophobic, and unbranched. The others mark aromatics and cysteine.
Tensor residue_axes() {
  static constexpr std::array<float, 20 * residue_axis_count> axes = {
      0,     -0.3F, 0.55F, 0.35F, 0,    0,   // A
      0,     -0.1F, 0,     0,     0,    1,   // C
      0.5F,  -0.1F, -0.2F, 0,     0,    0,   // D
      0.55F, -0.1F, -0.2F, 0.3F,  0,    0,   // E
      0,     0.15F, -0.1F, -0.1F, 0.6F, 0,   // F
      0,     -0.4F, 0.2F,  0.15F, 0,    0,   // G
      -0.1F, -0.1F, -0.1F, 0,     0.2F, 0,   // H
      0,     0.4F,  0,     -0.2F, 0,    0,   // I
      -0.5F, 0,     -0.2F, 0.3F,  0,    0,   // K
      0,     0.65F, 0,     0.5F,  0,    0,   // L
      0,     0.1F,  -0.1F, 0,     0,    0,   // M
      0,     -0.1F, -0.1F, -0.2F, 0,    0,   // N
      0,     -0.1F, 0,     0,     0,    0,   // P
      0,     0,     0,     0,     0,    0,   // Q
      -0.4F, -0.1F, -0.2F, 0.1F,  0,    0,   // R
      0,     -0.1F, -0.1F, -0.2F, 0,    0,   // S
      0,     0,     0,     -0.5F, 0,    0,   // T
      0,     0.2F,  0.65F, -0.3F, 0,    0,   // V
      0,     0,     0,     0,     0.5F, 0,   // W
      0,     0.1F,  -0.1F, 0,     0.6F, 0};  // Y
  return Tensor::from({20, residue_axis_count}, axes);
}

}  // namespace contactnet
