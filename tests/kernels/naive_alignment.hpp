#pragma once

// The features of an alignment straight from their definitions, in double precision.

#include <vector>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/alignment.hpp>

namespace contactnet::test {

class NaiveFeatures {
 public:
  NaiveFeatures(const Alignment& alignment, std::span<const float> weights);

  Tensor precision() const;
  Tensor mean_field_norms() const;
  Tensor information() const;
  Tensor potential(const Tensor& energies) const;

  struct PottsFit {
    double value = 0;
    Tensor norms;
  };
  PottsFit potts() const;

 private:
  /// The weighted count of two states, each numbered 21 * column + state.
  double count(int u, int v) const { return counts_[u * order_ + v]; }
  /// `model` is 21 L x 21 L, with the fields on its diagonal.
  double potts_value(const std::vector<double>& model, std::vector<double>& gradient) const;

  const Alignment& alignment_;
  std::span<const float> weights_;
  int length_;
  int order_;
  double total_ = 0;
  std::vector<double> counts_;
};

Tensor naive_weights(const Alignment& alignment, std::span<const int> thresholds);

}  // namespace contactnet::test
