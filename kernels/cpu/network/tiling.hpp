#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet::cpu {

/// A square of outputs, `dilation` pixels apart, from (y, x) of an image.
struct Tile {
  int64_t image;
  int64_t y;
  int64_t x;
};

/// Covers [N, H, W, C] images with tiles. A dilated convolution is an ordinary one on each of the
/// interleaved grids, so each grid is tiled by itself. Rows of tiles go down the image, and each
/// takes one grid after another from left to right.
class Tiling {
 public:
  Tiling(const Tensor& images, int tile_outputs, int dilation)
      : images_(images.dim(0)),
        ys_(starts(images.dim(1), tile_outputs, dilation)),
        xs_(starts(images.dim(2), tile_outputs, dilation)) {
    std::ranges::sort(ys_);
  }

  int64_t size() const { return images_ * std::ssize(ys_) * std::ssize(xs_); }

  Tile operator[](int64_t index) const {
    const int64_t row = index / std::ssize(xs_);
    return {row / std::ssize(ys_), ys_[row % std::ssize(ys_)], xs_[index % std::ssize(xs_)]};
  }

 private:
  static std::vector<int64_t> starts(int64_t extent, int64_t tile_outputs, int64_t dilation) {
    std::vector<int64_t> result;
    for (int64_t grid = 0; grid < dilation; ++grid) {
      for (int64_t start = grid; start < extent; start += tile_outputs * dilation)
        result.push_back(start);
    }
    return result;
  }

  int64_t images_;
  std::vector<int64_t> ys_;
  std::vector<int64_t> xs_;
};

}  // namespace contactnet::cpu
