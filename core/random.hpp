#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

/// A stream of random numbers named by its seeds, such as {run seed, epoch, example}. Drawing each
/// example from a stream of its own is what makes a resumed run repeat an unbroken one.
class Random {
 public:
  Random(std::initializer_list<int64_t> seeds) {
    std::seed_seq sequence(seeds);
    engine_.seed(sequence);
  }

  /// From `low` to `high`, both included.
  int64_t integer(int64_t low, int64_t high) {
    return std::uniform_int_distribution<int64_t>(low, high)(engine_);
  }
  float uniform(float low = 0, float high = 1) {
    return std::uniform_real_distribution<float>(low, high)(engine_);
  }
  float normal() { return normal_(engine_); }
  bool chance(float probability) { return uniform() < probability; }
  template <typename T>
  const T& pick(const std::vector<T>& items) {
    return items[integer(0, std::ssize(items) - 1)];
  }
  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<float> normal_;
};

}  // namespace contactnet
