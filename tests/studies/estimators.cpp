#include <algorithm>
#include <array>
#include <cmath>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/models/inputs/precision_inputs.hpp>
#include "tests/studies/studies.hpp"

namespace contactnet::study {
namespace {

/// Scores the top L pairs of each map by confidence(map's index, pair).
template <typename Confidence>
std::vector<MapScore> score_pairs(const std::vector<ContactMap>& maps, Confidence confidence) {
  std::vector<MapScore> scores;
  for (const ContactMap& map : maps) {
    MapScore result{.contacts = top_contacts(map, map.length)};
    for (Contact& pair : result.contacts) {
      pair.score = confidence(scores.size(), pair);
      result.score += is_accepted(pair) ? 1.0 / static_cast<double>(map.length) : 0;
      result.expected_precision += pair.score / static_cast<double>(result.contacts.size());
    }
    scores.push_back(result);
  }
  return scores;
}

const float* block_of(const Tensor& precision, const Contact& pair) {
  return precision.data() + (pair.i * precision.dim(1) + pair.j) * precision_channels;
}

struct GaussianClass {
  double count = 0;
  std::array<double, precision_channels> sums{};
  std::array<double, precision_channels> squares{};

  void add(const float* block) {
    ++count;
    for (int c = 0; c < precision_channels; ++c) {
      sums[c] += block[c];
      squares[c] += block[c] * block[c];
    }
  }

  double log_joint(const float* block) const {
    double total = std::log(count);
    for (int c = 0; c < precision_channels; ++c) {
      const double mean = sums[c] / count;
      const double variance = squares[c] / count - mean * mean + 1e-9;
      total -= (std::pow(block[c] - mean, 2) / variance + std::log(variance)) / 2;
    }
    return total;
  }
};

}  // namespace

Estimator network_estimator(const Benchmark& benchmark, const Scorer& scorer) {
  return [&](const Chain& chain, const std::vector<ContactMap>& maps) {
    const Alignment alignment = benchmark.alignment(chain);
    Evidence evidence(alignment, benchmark.language_model);
    return scorer.score(evidence, maps).maps;
  };
}

Estimator consensus_estimator() {
  return [](const Chain& chain, const std::vector<ContactMap>& maps) {
    std::vector<float> votes(chain.length * chain.length);
    for (const ContactMap& map : chain.maps) {
      for (const Contact& pair : top_contacts(map, chain.length))
        ++votes[pair.i * chain.length + pair.j];
    }
    return score_pairs(maps, [&](size_t index, const Contact& pair) {
      const float own = index < chain.maps.size() ? 1 : 0;
      return (votes[pair.i * chain.length + pair.j] - own) /
             std::max(static_cast<float>(chain.maps.size()) - own, 1.0F);
    });
  };
}

Estimator naive_bayes_estimator(const Benchmark& benchmark, const Benchmark& training) {
  std::array<GaussianClass, 2> classes;
  for (const Chain& chain : training.chains) {
    const Alignment alignment = training.alignment(chain);
    AlignmentFeatures features(training.context, alignment);
    const Tensor precision = features.precision();
    const ContactMap map = map_from_matrix(features.couplings(CouplingMethod::plmdca));
    for (const Contact& pair : top_contacts(map, chain.length)) {
      const PairLabel label = chain.native.label(pair.i, pair.j);
      if (label != PairLabel::unknown)
        classes[label == PairLabel::contact ? 1 : 0].add(block_of(precision, pair));
    }
  }
  return [&benchmark, classes](const Chain& chain, const std::vector<ContactMap>& maps) {
    const Alignment alignment = benchmark.alignment(chain);
    const Tensor precision = AlignmentFeatures(benchmark.context, alignment).precision();
    return score_pairs(maps, [&](size_t, const Contact& pair) {
      const float* block = block_of(precision, pair);
      return activate(Activation::sigmoid, static_cast<float>(classes[1].log_joint(block) -
                                                              classes[0].log_joint(block)));
    });
  };
}

}  // namespace contactnet::study
