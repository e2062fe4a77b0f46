// Neighbours along a chain are near in space, so scores fall with separation and distances rise.
// Where a file leaves out the near pairs, distances still show in their scale and their smoothness.
#include <contactnet/data/formats/value_order.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include <contactnet/data/statistics.hpp>

namespace contactnet {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

bool names_errors(std::string_view name) {
  const std::string plain = plain_name(name);
  return starts_with_any(plain, {"pae", "pde"}) || contains(plain, "error");
}

int separation_of(const Contact& pair) {
  return pair.j - pair.i;
}

/// Whole rows of the map, in order, without the values that mark a missing pair.
std::vector<Contact> sample_of(std::span<const Contact> pairs, int stride) {
  std::vector<Contact> sample;
  float highest = 0;
  for (const Contact& pair : pairs) {
    if (pair.i % stride != 0 || pair.score == 0 || pair.score == -INFINITY) continue;
    sample.push_back(pair);
    if (std::isfinite(pair.score)) highest = std::max(highest, pair.score);
  }
  for (Contact& pair : sample) pair.score = std::min(pair.score, highest);
  if (sample.empty()) return sample;
  const float lowest = std::ranges::min(sample, {}, &Contact::score).score;
  const auto is_other_negative = [&](const Contact& pair) {
    return pair.score < 0 && pair.score != lowest;
  };
  if (std::ranges::none_of(sample, is_other_negative)) {
    std::erase_if(sample, [](const Contact& pair) { return pair.score < 0; });
  }
  if (sample.empty()) return sample;
  // A band of one value beside the diagonal is a mask; bonds alone may be equally long.
  const float mask = std::ranges::min(sample, {}, separation_of).score;
  int band = INT32_MAX;
  for (const Contact& pair : sample) {
    if (pair.score != mask) band = std::min(band, separation_of(pair));
  }
  if (band > 2 && band != INT32_MAX)
    std::erase_if(sample, [&](const Contact& pair) { return separation_of(pair) < band; });
  std::ranges::sort(sample, {}, [](const Contact& pair) { return std::pair(pair.i, pair.j); });
  return sample;
}

/// The evidence in a sample that is not empty.
class Evidence {
 public:
  explicit Evidence(std::vector<Contact> sample) : sample_(std::move(sample)) {
    nearest_ = separation_of(std::ranges::min(sample_, {}, separation_of));
    for (const Contact& pair : sample_) sorted_.push_back(pair.score);
    std::ranges::sort(sorted_);
    weigh_trend();
    weigh_roughness();
  }

  bool has_one_value() const { return sorted_.front() == sorted_.back(); }
  /// The chance that a pair of the nearest separations has a higher value than a far pair.
  double trend() const { return trend_; }
  bool rises() const { return trend_ <= 0.25 && significant_; }
  bool has_neighbours() const { return nearest_ <= 2; }

  /// Beyond the few smallest, which may be clashes.
  double low() const { return sorted_[std::min<size_t>(sorted_.size() / 50, 20)]; }

  /// Angstroms to a unit, if the closest pairs would then touch.
  std::optional<float> unit() const {
    if (sorted_.front() <= 0) return std::nullopt;
    if (low() >= 1 && low() <= 8) return 1;
    return low() >= 0.1 && low() <= 0.8 ? std::optional<float>(10) : std::nullopt;
  }

  /// Whether the nearest separation is as far as a chain of that many residues reaches.
  bool fits_backbone(float angstroms) const {
    std::vector<float> values;
    for (const Contact& pair : sample_) {
      if (separation_of(pair) == nearest_) values.push_back(pair.score * angstroms);
    }
    std::ranges::sort(values);
    const float median = values[values.size() / 2];
    return median >= (nearest_ == 1 ? 1.2 : 2.5) && median <= 3.8 * nearest_ + 3.5;
  }

  /// Nearly every pair is given, changes little from its neighbour, and is far from the low end.
  bool is_geometric() const {
    if (!roughness_ || sorted_.front() <= 0) return false;
    return quantile(0.5) == sorted_.back() || (bulk() >= 0.25 && low() >= 0.02 * quantile(0.5) &&
                                               quantile(0.5) >= 1.5 * low() && roughness_ < 0.7);
  }

  /// Whether the values start where residues touch, and spread as distances do.
  bool has_scale_of_distances() const {
    const float angstroms = unit().value_or(0);
    const bool like_probabilities = sorted_.back() > 0.85 && sorted_.back() <= 1;
    const bool are_enough = angstroms == 1 || sorted_.size() >= 20;
    return low() * angstroms >= (angstroms == 1 ? 2 : 3) &&
           bulk() >= (sorted_.back() > 1 ? 0.35 : 0.45) && roughness_ < 0.85 &&
           !like_probabilities && are_enough;
  }

  /// Whole numbers, nearly all different, that run no higher than a map has pairs.
  bool is_like_ranks(size_t pairs) const {
    const auto is_whole = [](double value) { return value == std::floor(value); };
    size_t different = 1;
    for (size_t k = 1; k < sorted_.size(); ++k) different += sorted_[k] != sorted_[k - 1];
    return sorted_.size() >= 10 && sorted_.front() > 0 && sorted_.back() <= 2.0 * pairs &&
           different >= 0.9 * sorted_.size() && std::ranges::all_of(sorted_, is_whole);
  }

 private:
  double quantile(double share) const {
    return sorted_[static_cast<size_t>(share * (sorted_.size() - 1))];
  }
  double bounded(const Contact& pair) const { return std::min<double>(pair.score, quantile(0.9)); }

  /// Where the median lies between the ends. Contacts are rare, so most scores are near the low
  /// one.
  double bulk() const { return (quantile(0.5) - low()) / (quantile(0.99) - low()); }

  void weigh_roughness() {
    double steps = 0;
    size_t adjacent = 0;
    double strides = 0;
    constexpr size_t scatter = 7919;
    for (size_t k = 1; k < sample_.size(); ++k) {
      const Contact& pair = sample_[k];
      strides += std::abs(bounded(pair) - bounded(sample_[k * scatter % sample_.size()]));
      if (pair.i != sample_[k - 1].i || pair.j != sample_[k - 1].j + 1) continue;
      steps += std::abs(bounded(pair) - bounded(sample_[k - 1]));
      ++adjacent;
    }
    if (adjacent < 50 || adjacent < 0.7 * sample_.size()) return;
    roughness_ = steps / adjacent / (strides / sample_.size());
  }

  void weigh_trend() {
    std::vector<double> values;
    std::vector<bool> is_near;
    for (const Contact& pair : sample_) {
      const int beyond = separation_of(pair) - nearest_;
      if (beyond > 1 && beyond < 6) continue;
      values.push_back(pair.score);
      is_near.push_back(beyond <= 1);
    }
    const auto near = static_cast<double>(std::ranges::count(is_near, true));
    const double far = static_cast<double>(values.size()) - near;
    if (far == 0) return;
    trend_ = roc_auc(values, is_near);
    // Four standard errors of Mann and Whitney's statistic.
    significant_ = std::abs(trend_ - 0.5) > 4 * std::sqrt((near + far + 1) / (12 * near * far));
  }

  std::vector<Contact> sample_;
  std::vector<double> sorted_;
  int nearest_ = 0;
  double trend_ = 0.5;
  bool significant_ = false;
  /// The change between adjacent pairs over that between any two; unknown in a sparse map.
  std::optional<double> roughness_;
};

/// Automatic where it is unclear.
Values infer(const Evidence& evidence, const ValueClues& clues, size_t pairs) {
  if (evidence.has_one_value() || evidence.trend() >= 0.75) return Values::scores;
  const std::optional<float> unit = evidence.unit();
  const bool is_geometric = evidence.is_geometric() && evidence.trend() < 0.6;
  const bool has_backbone = unit && evidence.has_neighbours() && evidence.fits_backbone(*unit);
  const bool is_bonded =
      has_backbone && (evidence.rises() || (unit == 1 && evidence.trend() < 0.4));
  if (clues.known_scores || clues.best_first) {
    return is_geometric || (is_bonded && evidence.rises()) ? Values::automatic : Values::scores;
  }
  if (evidence.is_like_ranks(pairs)) return evidence.rises() ? Values::ranks : Values::automatic;
  const bool has_shape =
      is_geometric && unit && evidence.fits_backbone(*unit) && evidence.trend() < 0.5;
  if ((has_shape || (is_bonded && (unit == 1 || is_geometric))) && !clues.like_errors) {
    return Values::distances;
  }
  const bool is_doubtful = evidence.rises() || is_geometric || evidence.has_scale_of_distances();
  return is_doubtful ? Values::automatic : Values::scores;
}

}  // namespace

Values values_named(std::string_view name) {
  const std::string plain = plain_name(name);
  if (names_errors(name)) return Values::ranks;
  // As in p(dist<8), distance_score and distogram.
  if (contains(name, "<") || contains(plain, "prob") || contains(plain, "score") ||
      contains(plain, "log") || starts_with_any(plain, {"conf", "distog"})) {
    return Values::automatic;
  }
  if (plain == "d" || plain == "dij" || contains(plain, "dist") ||
      starts_with_any(plain, {"angstrom"})) {
    return Values::distances;
  }
  const bool is_low =
      starts_with_any(plain, {"rank", "energy", "pval", "evalue", "qval", "fdr", "padj"});
  return is_low ? Values::ranks : Values::automatic;
}

void refuse_errors(std::string_view name, const FileObserver& observer) {
  if (!names_errors(name)) return;
  observer.fail(
      fmt::format("{} holds predicted errors, not contacts; give the model itself, or "
                  "--values ranks to take the smallest first",
                  excerpt(name)));
}

ValueOrder order_of(std::span<const Contact> pairs, const ValueClues& clues, Values chosen,
                    const FileObserver& observer) {
  if (chosen == Values::automatic) refuse_errors(clues.name, observer);
  Values values = chosen == Values::automatic ? values_named(clues.name) : chosen;
  const auto is_probability = [](const Contact& pair) { return pair.score <= 1; };
  if (values == Values::automatic && clues.known_scores &&
      std::ranges::all_of(pairs, is_probability)) {
    values = Values::scores;
  }
  if (values == Values::scores || values == Values::ranks) return {values};

  constexpr size_t enough = 10'000;
  std::vector<Contact> sample =
      sample_of(pairs, static_cast<int>(std::min<size_t>(pairs.size() / enough + 1, 101)));
  if (sample.empty()) return {values == Values::automatic ? Values::scores : values};
  const Evidence evidence(std::move(sample));
  const float unit = evidence.low() < 1 ? 10 : 1;
  if (values == Values::distances && chosen == Values::automatic && !evidence.unit()) {
    values = Values::automatic;
  } else if (values == Values::automatic) {
    values = infer(evidence, clues, pairs.size());
    if (values == Values::ranks) observer.warn("the values are ranks; the lowest are taken first");
    if (values == Values::distances) {
      observer.warn(
          fmt::format("the values are distances{}; the pairs under 8 angstroms are "
                      "taken, closest first",
                      unit == 1 ? "" : " in nanometres"));
    }
  }
  if (values == Values::automatic) {
    observer.fail(
        "it is not clear which way its values run: they may be distances, ranks or errors; give "
        "--values scores (highest first), distances or ranks (lowest first)");
  }
  return {values, unit};
}

}  // namespace contactnet
