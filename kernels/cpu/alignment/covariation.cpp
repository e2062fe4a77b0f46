// Covariation with gaps as missing data. U'U comes from sparse pair counts, or is never formed if
// rows are few; each block of the inverse is reduced as it is read. Limited by matrix products.

#include <algorithm>
#include <cmath>
#include <vector>

#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/alignment/ridge.hpp>
#include <contactnet/kernels/cpu/alignment/variables.hpp>

namespace contactnet::cpu::alignment {
namespace {

/// One column of U.
struct Term {
  int variable;
  /// The variable of the gap in the same column.
  int gap;
  int amino_acid;
  float frequency;
  float scale;
};

struct Terms {
  std::vector<Term> all;
  /// Where each column's terms begin, and then their count.
  std::vector<int> starts{0};

  explicit Terms(const Variables& variables) {
    for (int64_t i = 0; i < variables.length(); ++i) {
      const Column& column = variables.column(i);
      double weight = 0;
      for (int v = column.begin + 1; v < column.end; ++v) weight += variables[v].count;
      for (int v = column.begin + 1; v < column.end; ++v) {
        if (variables[v].count <= rarest_residue * weight) continue;
        all.push_back({v, column.begin, variables[v].state - 1,
                       static_cast<float>(variables[v].count / weight),
                       static_cast<float>(covariation_scale(weight))});
      }
      starts.push_back(static_cast<int>(all.size()));
    }
  }

  int size() const { return starts.back(); }
};

/// Rows are taken in runs of residues, each pair of which adds to a rectangle, marked by its
/// corners.
void fill_overlap(const WeightedRows& rows, const Tensor& overlap) {
  const int64_t length = rows.length();
  const int64_t side = length + 1;
  std::vector<double> corners(side * side);
  std::vector<int64_t> edges;
  for (int64_t row = 0; row < rows.depth(); ++row) {
    const uint8_t* states = rows.states.data<uint8_t>() + row * length;
    edges.clear();
    for (int64_t i = 0; i <= length; ++i) {
      if ((i < length && states[i] != 0) != (edges.size() % 2 == 1)) edges.push_back(i);
    }
    const double weight = rows.weights.data()[row];
    for (size_t a = 0; a < edges.size(); ++a) {
      for (size_t b = 0; b < edges.size(); ++b)
        corners[edges[a] * side + edges[b]] += (a + b) % 2 == 0 ? weight : -weight;
    }
  }
  std::vector<double> above(length);
  float* entries = overlap.data();
  for (int64_t i = 0; i < length; ++i) {
    double along = 0;
    for (int64_t j = 0; j < length; ++j) {
      above[j] += along += corners[i * side + j];
      constexpr double rounding = 1e-7;
      entries[i * length + j] = above[j] < rounding ? 0 : static_cast<float>(above[j]);
    }
  }
}

Tensor factor_of(const Workers& workers, const Variables& variables, const Terms& terms) {
  Tensor factor = workers.memory.empty({variables.depth(), terms.size()});
  workers.each(variables.depth(), [&](int64_t row, int) {
    float* entries = factor.data() + row * terms.size();
    const float root = std::sqrt(variables.weight(row));
    for (int64_t i = 0; i < variables.length(); ++i) {
      const int held = variables.at(row, i);
      for (int t = terms.starts[i]; t < terms.starts[i + 1]; ++t) {
        const Term& term = terms.all[t];
        const float centred = (held == term.variable ? 1.0F : 0.0F) - term.frequency;
        entries[t] = held == term.gap ? 0 : root * term.scale * centred;
      }
    }
  });
  return factor;
}

/// The upper triangle of U'U. A column's gap is visited first, and its counts are kept to take the
/// rows that lack the column out of the others.
void fill_products(const Workers& workers, const Variables& variables, const Terms& terms,
                   const SquareMatrix& products, const Observer& observer) {
  std::vector<std::vector<double>> without_gaps(workers.threads, std::vector<double>(terms.size()));
  visit_pair_counts(workers, variables, observer, [&](int u, const double* counts, int thread) {
    const int i = variables[u].column;
    const int later = terms.starts[i + 1];
    // The weighted sum of a later term's centred values, over the rows that hold this variable.
    const auto centred_sum = [&](const Term& other) {
      return counts[other.variable] - other.frequency * (variables[u].count - counts[other.gap]);
    };
    std::vector<double>& sums = without_gaps[thread];
    if (u == variables.column(i).begin) {
      for (int t = later; t < terms.size(); ++t) sums[t] = -centred_sum(terms.all[t]);
      return;
    }
    int own = terms.starts[i];
    while (own < later && terms.all[own].variable != u) ++own;
    if (own == later) return;
    const Term& term = terms.all[own];
    float* row = products.row(own);
    for (int t = own; t < terms.size(); ++t) {
      const Term& other = terms.all[t];
      const double sum = t < later ? variables[u].count * ((t == own ? 1 : 0) - other.frequency)
                                   : centred_sum(other) - term.frequency * sums[t];
      row[t] = static_cast<float>(sum) * term.scale * other.scale;
    }
  });
}

/// Writes the pairs of column i with the later columns. `space` holds (count + 1) * terms floats.
void reduce_blocks(const Terms& terms, const SquareMatrix& inverse, const Tensor& axes, int64_t i,
                   const Covariation& result, float* space) {
  const int64_t length = result.norms.dim(0);
  const int64_t count = axes.dim(1);
  const int64_t order = terms.size();
  const int later = terms.starts[i + 1];
  const float* axis_values = axes.data();
  float* squares = space + count * order;
  std::fill_n(space, (count + 1) * order, 0.0F);
  for (int u = terms.starts[i]; u < later; ++u) {
    const float* row = inverse.row(u);
    for (int t = later; t < order; ++t) squares[t] += row[t] * row[t];
    for (int64_t k = 0; k < count; ++k) {
      const float share = axis_values[terms.all[u].amino_acid * count + k];
      for (int t = later; share != 0 && t < order; ++t) space[k * order + t] -= share * row[t];
    }
  }
  float* norms = result.norms.data();
  float* components = result.components.data();
  for (int64_t j = i; j < length; ++j) {
    float* block = components + (i * length + j) * count * count;
    float* mirror = components + (j * length + i) * count * count;
    std::fill_n(block, count * count, 0.0F);
    float sum = 0;
    for (int t = terms.starts[j]; t < terms.starts[j + 1]; ++t) {
      sum += squares[t];
      const float* shares = axis_values + terms.all[t].amino_acid * count;
      for (int64_t k = 0; k < count; ++k) {
        for (int64_t l = 0; l < count; ++l)
          block[k * count + l] += space[k * order + t] * shares[l];
      }
    }
    for (int64_t k = 0; k < count; ++k) {
      for (int64_t l = 0; l < count; ++l) mirror[l * count + k] = block[k * count + l];
    }
    norms[i * length + j] = norms[j * length + i] = std::sqrt(sum);
  }
}

}  // namespace

void covariation(const Workers& workers, const WeightedRows& rows, const Tensor& axes,
                 const Covariation& result, const Observer& observer) {
  const BlasThreads threads(workers.threads);
  fill_overlap(rows, result.overlap);
  const Variables variables(rows);
  const Terms terms(variables);
  const SquareMatrix inverse(workers.memory, terms.size());
  if (suits_woodbury(variables.depth(), terms.size())) {
    invert_through_rows(workers, factor_of(workers, variables, terms), 1, inverse, observer);
  } else if (terms.size() > 0) {
    fill_products(workers, variables, terms, inverse, observer);
    invert_with_ridge(inverse, 1, observer);
  }
  const Tensor space = workers.memory.empty({workers.threads, (axes.dim(1) + 1) * terms.size()});
  workers.each(variables.length(), [&](int64_t i, int thread) {
    reduce_blocks(terms, inverse, axes, i, result, space.data() + thread * space.dim(1));
  });
}

}  // namespace contactnet::cpu::alignment
