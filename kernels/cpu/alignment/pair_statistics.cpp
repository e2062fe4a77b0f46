// Mutual information and the contact potential, summed from the pair counts as they are made, so
// that the counts are never stored. Limited by the counting.

#include <algorithm>
#include <numeric>
#include <vector>

#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/alignment/variables.hpp>
#include <contactnet/kernels/cpu/simd_targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "contactnet/kernels/cpu/alignment/pair_statistics.cpp"
#include <hwy/foreach_target.h>
// Highway's own headers must follow the one that repeats this file.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace contactnet::cpu::alignment::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Room for a last whole vector.
constexpr int overhang = 16;

/// What the sums need to know of each variable.
struct Tables {
  Tables(const Variables& variables, const Tensor& pair_energies)
      : total(variables.total()),
        size(variables.size()),
        inverse_frequencies(size + overhang, 1),
        amino_acids(size + overhang),
        energies(alphabet * size) {
    for (int64_t v = 0; v < size; ++v) {
      inverse_frequencies[v] =
          static_cast<float>(1 / smoothed_frequency(variables[v].count, total));
      amino_acids[v] = static_cast<float>(variables[v].amino_acids());
      for (int a = 0; a < alphabet; ++a) {
        energies[a * size + v] = pair_energies.data()[a * alphabet + variables[v].state];
      }
    }
  }

  double total;
  int64_t size;
  std::vector<float> inverse_frequencies;
  std::vector<float> amino_acids;
  /// [21, size]
  std::vector<float> energies;
};

/// One thread's sums over a column's variables, for each later variable.
struct Sums {
  explicit Sums(int64_t size)
      : pairs(size + overhang, 1), information(size + overhang), energy(size) {}

  std::vector<float> pairs;
  std::vector<float> information;
  std::vector<float> energy;
};

void add_variable(const Tables& tables, int u, int state, int later, const double* counts,
                  Sums& sums) {
  const float* energies = &tables.energies[state * tables.size];
  for (int64_t v = later; v < tables.size; ++v) {
    sums.pairs[v] = static_cast<float>(smoothed_pair_frequency(counts[v], tables.total));
    sums.energy[v] += static_cast<float>(counts[v]) * energies[v];
  }
  const hn::CappedTag<float, overhang> d;
  const auto own_inverse = hn::Set(d, tables.inverse_frequencies[u]);
  const auto own_members = hn::Set(d, tables.amino_acids[u]);
  for (int64_t v = later; v < tables.size; v += hn::Lanes(d)) {
    const auto pair = hn::LoadU(d, &sums.pairs[v]);
    const auto inverse = hn::Mul(own_inverse, hn::LoadU(d, &tables.inverse_frequencies[v]));
    const auto members = hn::Mul(own_members, hn::LoadU(d, &tables.amino_acids[v]));
    const auto term = hn::Mul(pair, hn::Log(d, hn::Mul(pair, inverse)));
    float* sum = &sums.information[v];
    hn::StoreU(hn::MulAdd(members, term, hn::LoadU(d, sum)), d, sum);
  }
}

/// Row i of both results, and column i; then clears the sums.
void finish_column(const Variables& variables, int64_t i, Sums& sums, float* information,
                   float* potential) {
  const int64_t length = variables.length();
  information[i * length + i] = potential[i * length + i] = 0;
  for (int64_t j = i + 1; j < length; ++j) {
    const auto over_column = [&](const std::vector<float>& terms) {
      return std::reduce(&terms[variables.column(j).begin], terms.data() + variables.column(j).end);
    };
    information[i * length + j] = information[j * length + i] = over_column(sums.information);
    potential[i * length + j] = potential[j * length + i] =
        static_cast<float>(over_column(sums.energy) / variables.total());
  }
  std::ranges::fill(sums.information, 0.0F);
  std::ranges::fill(sums.energy, 0.0F);
}

void sum_statistics(const Workers& workers, const Variables& variables, const Tensor& energies,
                    float* information, float* potential, const Observer& observer) {
  const Tables tables(variables, energies);
  std::vector<Sums> sums(workers.threads, Sums(variables.size()));
  visit_pair_counts(workers, variables, observer, [&](int u, const double* counts, int thread) {
    const int later = variables.column(variables[u].column).end;
    add_variable(tables, u, variables[u].state, later, counts, sums[thread]);
    if (u + 1 == later) {
      finish_column(variables, variables[u].column, sums[thread], information, potential);
    }
  });
}

}  // namespace
}  // namespace contactnet::cpu::alignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace contactnet::cpu::alignment {

HWY_EXPORT(sum_statistics);

void pair_statistics(const Workers& workers, const WeightedRows& rows, const Tensor& energies,
                     const Tensor& information, const Tensor& potential, const Observer& observer) {
  HWY_DYNAMIC_DISPATCH(sum_statistics)(workers, Variables(rows), energies, information.data(),
                                       potential.data(), observer);
}

}  // namespace contactnet::cpu::alignment
#endif
