// L-BFGS whose recursion runs on coefficients. Every vector that it needs is a combination of the
// last few steps and gradients, so with their dot products in hand an iteration passes over the
// long vectors only twice: to form the step, and to measure the new gradient against them.

#include <contactnet/data/features/minimise.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace contactnet {
namespace {

/// In well-scaled coordinates more steps save no evaluations, and each costs two vectors.
constexpr int remembered = 1;
constexpr int slots = 2 * remembered + 1;
constexpr double first_step = 0.3;
constexpr double sufficient_decrease = 1e-4;
/// A smaller share of the value is lost in the noise of single precision.
constexpr double rounding = 1e-9;
constexpr int max_retreats = 8;

using Combination = std::array<double, slots>;

void add(Combination& sum, double factor, const Combination& term) {
  for (int k = 0; k < slots; ++k) sum[k] += factor * term[k];
}

/// The last steps and gradients, each in a ring of slots. Step k leads from gradient k to k + 1.
class History {
 public:
  History(const Context& context, int64_t size) : context_(context), size_(size) {}

  static int step_slot(int step) { return step % remembered; }
  static int gradient_slot(int step) { return remembered + step % (remembered + 1); }

  const Tensor& vector(int slot) {
    if (!vectors_[slot]) vectors_[slot] = context_.memory().empty({size_});
    return vectors_[slot];
  }
  double product(int first, int second) const { return products_[first][second]; }

  /// Call when a slot's vector has been overwritten.
  void measure(int slot) {
    std::vector<Tensor> held;
    std::ranges::copy_if(vectors_, std::back_inserter(held),
                         [](const Tensor& t) { return bool{t}; });
    const std::vector<double> found = context_.alignment().dot_products(vectors_[slot], held);
    auto next = found.begin();
    for (int k = 0; k < slots; ++k) {
      if (vectors_[k]) products_[slot][k] = products_[k][slot] = *next++;
    }
  }

  /// Overwrites a slot with a combination of the slots.
  void form(int slot, const Combination& combination) {
    std::vector<float> factors;
    std::vector<Tensor> terms;
    Combination products{};
    for (int k = 0; k < slots; ++k) {
      if (combination[k] == 0) continue;
      factors.push_back(static_cast<float>(combination[k]));
      terms.push_back(vectors_[k]);
      add(products, combination[k], products_[k]);
    }
    products[slot] = dot(combination, combination);
    context_.alignment().combine(factors, terms, vector(slot));
    for (int k = 0; k < slots; ++k) products_[slot][k] = products_[k][slot] = products[k];
  }

  /// The quasi-Newton step after `taken` steps.
  Combination next_step(int taken) const {
    Combination step{};
    step[gradient_slot(taken)] = -1;
    const int oldest = std::max(0, taken - remembered);
    std::array<double, remembered> shares{};
    for (int k = taken - 1; k >= oldest; --k) {
      shares[step_slot(k)] = dot(step_at(k), step) / curvature(k);
      add(step, -shares[step_slot(k)], change_at(k));
    }
    const double scale =
        taken == 0 ? first_step
                   : curvature(taken - 1) / dot(change_at(taken - 1), change_at(taken - 1));
    for (double& factor : step) factor *= scale;
    for (int k = oldest; k < taken; ++k) {
      add(step, shares[step_slot(k)] - dot(change_at(k), step) / curvature(k), step_at(k));
    }
    return step;
  }

  static Combination step_at(int step, double factor = 1) {
    Combination combination{};
    combination[step_slot(step)] = factor;
    return combination;
  }
  double curvature(int step) const { return dot(step_at(step), change_at(step)); }

 private:
  static Combination change_at(int step) {
    Combination combination{};
    combination[gradient_slot(step + 1)] = 1;
    combination[gradient_slot(step)] = -1;
    return combination;
  }

  double dot(const Combination& first, const Combination& second) const {
    double sum = 0;
    for (int k = 0; k < slots; ++k) {
      sum += first[k] * std::inner_product(second.begin(), second.end(), products_[k].begin(), 0.0);
    }
    return sum;
  }

  const Context& context_;
  int64_t size_;
  std::array<Tensor, slots> vectors_;
  std::array<Combination, slots> products_{};
};

class Descent {
 public:
  Descent(const Context& context, PottsObjective& objective)
      : context_(context),
        objective_(objective),
        history_(context, objective.size()),
        point_(context.memory().zeros({objective.size()})),
        value_(evaluate(0)) {
    history_.measure(History::gradient_slot(0));
  }

  const Tensor& point() const { return point_; }
  int evaluations() const { return evaluations_; }
  double gradient_norm() const {
    return std::sqrt(
        history_.product(History::gradient_slot(taken_), History::gradient_slot(taken_)));
  }

  /// False if rounding leaves no further descent.
  bool advance() {
    const int slot = History::step_slot(taken_);
    history_.form(slot, history_.next_step(taken_));
    const double promised = -history_.product(slot, History::gradient_slot(taken_));
    if (!std::isfinite(promised) || promised <= rounding * value_) return false;
    move(1);
    for (int retreat = 0; retreat < max_retreats; ++retreat) {
      const double slope = history_.product(slot, History::gradient_slot(taken_));
      const double value = evaluate(taken_ + 1);
      if (value <= value_ + sufficient_decrease * slope) {
        value_ = value;
        history_.measure(History::gradient_slot(++taken_));
        return history_.curvature(taken_ - 1) > 0;
      }
      // Back to the lowest point of the parabola through what is known.
      const double lowest = -slope / (2 * (value - value_ - slope));
      const double kept = lowest > 0.05 ? std::min(lowest, 0.5) : 0.05;
      move(kept - 1);
      history_.form(slot, History::step_at(taken_, kept));
    }
    move(-1);
    return false;
  }

 private:
  double evaluate(int step) {
    ++evaluations_;
    return objective_.evaluate(point_, history_.vector(History::gradient_slot(step)));
  }

  void move(double share) {
    const std::array factors{1.0F, static_cast<float>(share)};
    const std::array terms{point_, history_.vector(History::step_slot(taken_))};
    context_.alignment().combine(factors, terms, point_);
  }

  const Context& context_;
  PottsObjective& objective_;
  History history_;
  Tensor point_;
  int taken_ = 0;
  int evaluations_ = 0;
  double value_;
};

}  // namespace

int minimise_vectors() {
  return slots + 1;
}

Tensor minimise(const Context& context, PottsObjective& objective, const MinimiseOptions& options) {
  const double tolerance =
      options.tolerance.value_or(context.device() == Device::cpu ? 0.015 : 0.01);
  Descent descent(context, objective);
  const double first_norm = descent.gradient_norm();
  constexpr int64_t whole = 100;
  int64_t done = 0;
  while (descent.gradient_norm() > tolerance * first_norm &&
         descent.evaluations() < options.max_evaluations) {
    // The norm falls about geometrically.
    const double share = std::log(descent.gradient_norm() / first_norm) / std::log(tolerance);
    done = std::max(done, static_cast<int64_t>(whole * share));
    context.observer().report({"plmDCA", done, whole});
    if (!descent.advance()) break;
  }
  context.observer().report({"plmDCA", whole, whole});
  return descent.point();
}

}  // namespace contactnet
