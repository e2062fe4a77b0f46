#include <contactnet/kernels/cpu/alignment/variables.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace contactnet::cpu::alignment {

Variables::Variables(const WeightedRows& rows, int slab) : rows_(rows) {
  const int64_t length = rows.length();
  const auto* states = rows.states.data<uint8_t>();
  std::vector<double> counts(length * alphabet);
  for (int64_t row = 0; row < rows.depth(); ++row) {
    const double row_weight = weight(row);
    total_ += row_weight;
    for (int64_t i = 0; i < length; ++i) counts[i * alphabet + *states++] += row_weight;
  }
  for (int64_t i = 0; i < length; ++i) add_column(&counts[i * alphabet], slab);
  if (slab > 0) variables_.resize(round_up(size(), slab));
  if (size() > std::numeric_limits<uint16_t>::max()) {
    throw InputError(fmt::format("an alignment of {} columns is too long", length));
  }
  list_departures();
}

void Variables::add_column(const double* counts, int slab) {
  const int absent = static_cast<int>(std::count(counts, counts + alphabet, 0.0));
  const int width = alphabet - absent + (absent > 0 ? 1 : 0);
  if (slab > 0 && size() % slab + width > slab) variables_.resize(round_up(size(), slab));

  const int begin = static_cast<int>(size());
  int commonest = begin;
  int shared = -1;
  for (int state = 0; state < alphabet; ++state) {
    const bool occurs = counts[state] > 0;
    const int index = occurs || shared < 0 ? static_cast<int>(size()) : shared;
    if (!occurs) shared = index;
    if (index == size()) {
      variables_.push_back({counts[state], static_cast<int>(length()), state, occurs ? 1 : absent});
    }
    if (counts[state] > variables_[commonest].count) commonest = index;
    of_state_.push_back(index);
  }
  columns_.push_back({begin, begin + width, commonest});
}

void Variables::list_departures() {
  std::vector<uint16_t> listed(length());
  row_starts_.assign(depth() + 1, 0);
  departures_.reserve(depth() * length());
  for (int64_t row = 0; row < depth(); ++row) {
    int64_t count = 0;
    for (int64_t i = 0; i < length(); ++i) {
      const int variable = at(row, i);
      listed[count] = variable;
      count += variable != columns_[i].commonest ? 1 : 0;
    }
    departures_.insert(departures_.end(), listed.begin(), listed.begin() + count);
    row_starts_[row + 1] = std::ssize(departures_);
  }
}

namespace {

/// One thread's counts of a column's variables against those of the later columns.
class CountStrip {
 public:
  explicit CountStrip(const Variables& variables)
      : variables_(variables), counts_(alphabet * variables.size()), next_row_(variables.depth()) {}

  void fill(int64_t index) {
    const Column& column = variables_.column(index);
    const auto first_rows = chain_rows(index);
    double* remainder = of(column.commonest - column.begin);
    for (int64_t v = column.end; v < variables_.size(); ++v) remainder[v] = variables_[v].count;
    for (int variable = column.begin; variable < column.end; ++variable) {
      if (variable == column.commonest) continue;
      double* counts = of(variable - column.begin);
      std::fill(counts + column.end, counts + variables_.size(), 0.0);
      add_rows(first_rows[variable - column.begin], column.end, counts);
      infer_commonest(index + 1, variables_[variable].count, counts);
      for (int64_t v = column.end; v < variables_.size(); ++v) remainder[v] -= counts[v];
    }
  }

  double* of(int place) { return &counts_[place * variables_.size()]; }

 private:
  /// Links the rows that share a variable, so that each variable's counts stay in the first cache.
  std::array<int, alphabet> chain_rows(int64_t column) {
    std::array<int, alphabet> first_rows{};
    first_rows.fill(-1);
    const int begin = variables_.column(column).begin;
    for (int row = static_cast<int>(variables_.depth()) - 1; row >= 0; --row) {
      int& first = first_rows[variables_.at(row, column) - begin];
      next_row_[row] = first;
      first = row;
    }
    return first_rows;
  }

  void add_rows(int first_row, int from, double* counts) const {
    for (int row = first_row; row >= 0; row = next_row_[row]) {
      const double weight = variables_.weight(row);
      // The row's own entry in this column ends the walk.
      for (const uint16_t* entry = &variables_.departures(row).back(); *entry >= from; --entry) {
        counts[*entry] += weight;
      }
    }
  }

  void infer_commonest(int64_t first_column, double total, double* counts) const {
    for (int64_t j = first_column; j < variables_.length(); ++j) {
      const Column& other = variables_.column(j);
      counts[other.commonest] = total - std::reduce(counts + other.begin, counts + other.end);
    }
  }

  const Variables& variables_;
  std::vector<double> counts_;
  std::vector<int> next_row_;
};

}  // namespace

void visit_pair_counts(const Workers& workers, const Variables& variables, const Observer& observer,
                       const PairCountVisitor& visit) {
  std::vector<CountStrip> strips(workers.threads, CountStrip(variables));
  workers.each(variables.length(), observer, "counting pairs", [&](int64_t index, int thread) {
    strips[thread].fill(index);
    const Column& column = variables.column(index);
    for (int variable = column.begin; variable < column.end; ++variable) {
      visit(variable, strips[thread].of(variable - column.begin), thread);
    }
  });
}

}  // namespace contactnet::cpu::alignment
