#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include <contactnet/kernels/recorder.hpp>
#include <contactnet/layers/graph.hpp>

namespace contactnet {

/// A plan's steps, recorded so that a GPU starts them with one launch. Recording costs more than
/// it saves in one run, so it waits until the same calls come a second time.
class Replays {
 public:
  /// Nothing is recorded on a device that cannot, or if any layer is not the library's own.
  Replays(const Context& context, std::span<const Node> nodes);

  /// Does what `work` does, which is to run these calls, whose workspace opens `arena`. Returns
  /// false if the caller must run them itself.
  bool replay(std::span<const LayerCall> calls, const Tensor& arena,
              const std::function<void()>& work);

 private:
  Recorder* recorder_;
  /// By all that the calls' kernels can depend on. Empty for calls that have come once.
  std::map<std::vector<int64_t>, Recorder::Replay> known_;
};

}  // namespace contactnet
