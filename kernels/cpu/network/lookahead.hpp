#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/cpu/network/product.hpp>

namespace contactnet::cpu {

/// Which memory to fetch during a group's products, so that the transforms on either side of them
/// find their pixels in cache. Tiles sweep their images in order, so the tiles' share of the whole
/// tells which part of each tensor they touch.
class Lookahead {
 public:
  Lookahead(int64_t tiles, int products) : tiles_(tiles), products_(products) {}

  /// Follows `images`, if present, this many tiles and rows ahead of the group.
  void follow(const Tensor& images, int64_t tiles_ahead, int64_t rows_ahead) {
    if (!images) return;
    const double per_tile = static_cast<double>(images.size()) / static_cast<double>(tiles_);
    const int64_t lead = rows_ahead * images.dim(2) * images.dim(3);
    streams_.push_back({images.data(), per_tile, tiles_ahead, lead});
  }

  /// For one of the products of the `count` tiles from `first`. The tensors take turns. Nothing
  /// is fetched from tile `end` on: another thread would have to take it back.
  Prefetch during(int64_t first, int64_t count, int64_t end, int product) const {
    const auto turns = static_cast<int>(streams_.size());
    const Stream& stream = streams_[product % turns];
    const int turn = product / turns;
    const int turns_each = products_ / turns;
    const double each = stream.per_tile * static_cast<double>(count) / turns_each;
    const double start =
        stream.per_tile * static_cast<double>(first + stream.tiles_ahead) + each * turn;
    const auto limit = static_cast<int64_t>(stream.per_tile * static_cast<double>(end));
    const int64_t begin = std::min(static_cast<int64_t>(start) + stream.lead, limit);
    return {stream.data + begin, std::min(static_cast<int64_t>(each), limit - begin)};
  }

 private:
  struct Stream {
    const float* data;
    double per_tile;
    int64_t tiles_ahead;
    int64_t lead;
  };

  int64_t tiles_;
  int products_;
  std::vector<Stream> streams_;
};

}  // namespace contactnet::cpu
