#pragma once

#include <cstdint>
#include <utility>

#include <contactnet/core/numbers.hpp>
#include <contactnet/core/tensor.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Room that a caller lends to a kernel, which may leave anything in it. A kernel that needs some
/// has a function beside it that says how much.
class Workspace {
 public:
  Workspace() = default;
  explicit Workspace(Tensor room) : room_(std::move(room)) {}

  /// What take() uses up for a tensor. cuDNN and cuBLAS want each to start on 256 bytes.
  static int64_t bytes_for(const TensorSpec& spec) { return round_up(spec.bytes(), 256); }

  /// The next part, not initialised. Throws if there is too little left.
  Tensor take(const TensorSpec& spec) {
    return room_.view(std::exchange(taken_, taken_ + bytes_for(spec)), spec);
  }

 private:
  Tensor room_;
  int64_t taken_ = 0;
};

}  // namespace contactnet
