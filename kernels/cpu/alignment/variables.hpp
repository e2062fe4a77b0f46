#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/alignment_maths.hpp>
#include <contactnet/kernels/cpu/alignment/workers.hpp>

namespace contactnet::cpu::alignment {

/// One state that occurs in a column, or all those that do not.
struct Variable {
  /// The sum of the weights of the rows that hold it.
  double count = 0;
  /// -1 for padding.
  int column = -1;
  /// Its first state.
  int state = 0;
  /// How many states it stands for.
  int members = 0;

  int amino_acids() const { return members > 0 && state == 0 ? members - 1 : members; }
};

/// A column's variables run from `begin` to before `end`.
struct Column {
  int begin = 0;
  int end = 0;
  /// The variable with the largest count.
  int commonest = 0;
};

/// An alignment as a sparse one-hot matrix. Two exact savings are built in. The states that a
/// column lacks are interchangeable in every feature, so they share one variable. And a row lists
/// only the variables where it departs from the commonest, since the rest follows by subtraction.
class Variables {
 public:
  /// With a `slab`, padding keeps each column within a run of that many variables.
  explicit Variables(const WeightedRows& rows, int slab = 0);

  int64_t size() const { return std::ssize(variables_); }
  int64_t length() const { return std::ssize(columns_); }
  int64_t depth() const { return rows_.depth(); }
  double total() const { return total_; }
  const Variable& operator[](int64_t index) const { return variables_[index]; }
  const Column& column(int64_t index) const { return columns_[index]; }
  int of_state(int64_t column, int state) const { return of_state_[column * alphabet + state]; }
  int at(int64_t row, int64_t column) const {
    return of_state(column, rows_.states.data<uint8_t>()[row * length() + column]);
  }
  float weight(int64_t row) const { return rows_.weights.data()[row]; }
  /// In rising order.
  std::span<const uint16_t> departures(int64_t row) const {
    return {departures_.data() + row_starts_[row], departures_.data() + row_starts_[row + 1]};
  }

 private:
  void add_column(const double* counts, int slab);
  void list_departures();

  WeightedRows rows_;
  double total_ = 0;
  std::vector<Variable> variables_;
  std::vector<Column> columns_;
  std::vector<int> of_state_;
  std::vector<uint16_t> departures_;
  std::vector<int64_t> row_starts_;
};

/// Takes a variable, its weighted counts with every variable of the later columns (indexed by
/// variable), and the number of the thread.
using PairCountVisitor = std::function<void(int variable, const double* counts, int thread)>;

/// Visits every variable. One thread takes all those of a column, in order.
void visit_pair_counts(const Workers& workers, const Variables& variables, const Observer& observer,
                       const PairCountVisitor& visit);

}  // namespace contactnet::cpu::alignment
