#include <contactnet/train/data/language_projection.hpp>

#include <cblas.h>
#include <lapack.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>

#include <contactnet/core/random.hpp>
#include <contactnet/models/inputs/features.hpp>

namespace contactnet {
namespace {

constexpr int columns = language_columns;

/// Distances of the pair itself, contacts by range, and contacts of the pairs around it.
std::array<float, columns> targets_of(const NativeContacts& native, int64_t i, int64_t j) {
  const auto within = [&](int64_t a, int64_t b, float limit) -> float {
    if (a < 0 || b >= native.length || a >= b) return 0;
    if (native.distances.empty()) return native.label(a, b) == PairLabel::contact ? 1 : 0;
    return native.distances[a * native.length + b] < limit ? 1 : 0;
  };
  const float far_apart = j - i >= min_separation ? 1 : 0;
  std::array<float, columns> targets{};
  auto* next = targets.begin();
  for (const float limit : {8.0F, 5.0F, 6.5F, 10.0F, 12.0F, 16.0F})
    *next++ = far_apart * within(i, j, limit);
  for (const float limit : {6.0F, 8.0F, 11.0F}) *next++ = (1 - far_apart) * within(i, j, limit);
  *next++ = j - i >= 24 ? within(i, j, contact_distance) : 0;
  // The features are symmetric, so a step along i cannot be told from the same step along j.
  static constexpr std::array<std::array<int, 2>, 13> steps{{{0, 1},
                                                             {0, -1},
                                                             {0, 2},
                                                             {0, -2},
                                                             {0, 3},
                                                             {0, -3},
                                                             {0, 4},
                                                             {0, -4},
                                                             {1, 1},
                                                             {-1, -1},
                                                             {1, -1},
                                                             {2, -2},
                                                             {2, 2}}};
  static_assert(10 + steps.size() == columns);
  for (const auto& [a, b] : steps) {
    *next++ = far_apart *
              (within(i + a, j + b, contact_distance) + within(i + b, j + a, contact_distance));
  }
  return targets;
}

/// Adds, for some of the chain's pairs, the products of (attention maps, 1, targets).
void add_products(const Tensor& pairs, const NativeContacts& native, Random& random,
                  std::vector<double>& products) {
  const int maps = static_cast<int>(pairs.dim(3));
  const int width = maps + 1 + columns;
  std::vector<float> rows;
  for (int64_t i = 0; i < native.length; ++i) {
    for (int64_t j = i + 3; j < native.length; ++j) {
      if (native.label(i, j) == PairLabel::unknown || !random.chance(0.6F)) continue;
      const float* features = pairs.data() + (i * native.length + j) * maps;
      const auto targets = targets_of(native, i, j);
      rows.insert(rows.end(), features, features + maps);
      rows.push_back(1);
      rows.insert(rows.end(), targets.begin(), targets.end());
    }
  }
  std::vector<float> own(products.size());
  cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, width, static_cast<int>(rows.size()) / width,
              1, rows.data(), width, 0, own.data(), width);
  std::ranges::transform(products, own, products.begin(), std::plus());
}

}  // namespace

std::vector<const Chain*> projection_sample(const std::vector<Chain>& chains) {
  constexpr size_t wanted = 64;
  constexpr int64_t handy_length = 130;
  std::vector<const Chain*> all;
  std::set<std::string> clusters;
  for (const Chain& chain : chains) {
    if (chain.native.chains.count() == 1 && clusters.insert(chain.files.cluster).second)
      all.push_back(&chain);
  }
  std::ranges::stable_sort(
      all, {}, [](const Chain* chain) { return std::abs(chain->length - handy_length); });
  all.resize(std::min(all.size(), wanted));
  if (all.empty()) throw InputError("fitting the language model's projection needs single chains");
  return all;
}

Tensor fit_language_projection(const LanguageModel& model, const std::vector<const Chain*>& sample,
                               const Observer& observer) {
  const int maps = static_cast<int>(model.attention_maps());
  const int order = maps + 1;
  const int width = order + columns;
  const Tensor identity = Tensor::zeros({maps, maps});
  for (int64_t k = 0; k < maps; ++k) identity.values()[k * order] = 1;
  // Column-major, and the lower triangle.
  std::vector<double> products(static_cast<size_t>(width) * width);
  Random random{1};
  for (size_t k = 0; k < sample.size(); ++k) {
    add_products(model.run(joined_chains(query_of(reread_alignment(*sample[k]))), identity).pairs,
                 sample[k]->native, random, products);
    observer.report({"fitting the projection", static_cast<int64_t>(k + 1), std::ssize(sample)});
  }

  std::vector<double> weights(static_cast<size_t>(order) * columns);
  for (int k = 0; k < order; ++k) {
    products[k * width + k] = 1.003 * products[k * width + k] + 1e-12;
    for (int c = 0; c < columns; ++c) weights[c * order + k] = products[k * width + order + c];
  }
  const double pairs = products[maps * width + maps];
  const std::vector<double> right_sides = weights;
  int status = 0;
  LAPACK_dposv("L", &order, &columns, products.data(), &width, weights.data(), &order, &status);

  // The covariance of the fitted targets, whose Cholesky factor whitens them.
  std::array<double, size_t{columns} * columns> covariance{};
  cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, columns, columns, order, 1 / pairs,
              weights.data(), order, right_sides.data(), order, 0, covariance.data(), columns);
  for (int c = 0; c < columns; ++c) {
    for (int d = 0; d < columns; ++d) {
      covariance[c * columns + d] -=
          right_sides[c * order + maps] * right_sides[d * order + maps] / (pairs * pairs);
    }
    covariance[c * columns + c] = 1.01 * covariance[c * columns + c] + 1e-6;
  }
  if (status == 0) LAPACK_dpotrf("L", &columns, covariance.data(), &columns, &status);
  if (status != 0) throw Error("the language model's attention maps cannot be fitted");
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, order, columns, 1,
              covariance.data(), columns, weights.data(), order);
  Tensor projection = Tensor::zeros({maps, columns});
  for (int64_t at = 0; at < projection.size(); ++at)
    projection.values()[at] = static_cast<float>(weights[at % columns * order + at / columns]);
  return projection;
}

}  // namespace contactnet
