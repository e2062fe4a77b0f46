#include <algorithm>
#include <cmath>
#include <numeric>

#include <contactnet/kernels/cpu/alignment/operations.hpp>
#include <contactnet/kernels/cpu/alignment/potts_deflation.hpp>
#include <contactnet/kernels/cpu/alignment/potts_layout.hpp>

namespace contactnet::cpu::alignment {
namespace {

void describe_column(PottsLayout& layout, const Column& column) {
  const Variables& variables = layout.variables;
  float mean = 0;
  for (int v = column.begin; v < column.end; ++v) {
    const auto members = static_cast<float>(variables[v].members);
    layout.frequencies[v] = static_cast<float>(variables[v].count / variables.total());
    layout.variances[v] = static_cast<float>(smoothed_variance(layout.frequencies[v]));
    layout.shares[v] = 1 / std::sqrt(members);
    layout.starting_fields[v] = std::log(starting_count(static_cast<float>(variables[v].count)));
    mean += members * layout.starting_fields[v] / alphabet;
  }
  for (int v = column.begin; v < column.end; ++v) layout.starting_fields[v] -= mean;
}

void split_departures(PottsLayout& layout) {
  const Variables& variables = layout.variables;
  for (int64_t row = 0; row < variables.depth(); ++row) {
    const std::span<const uint16_t> all = variables.departures(row);
    for (int64_t part = 0; part <= layout.parts; ++part) {
      const auto start = std::ranges::lower_bound(all, variables.size() * part / layout.parts);
      layout.part_starts.push_back(start - all.begin());
    }
  }
}

/// Transposes the rows' departures, chunk by chunk.
void list_holders(PottsLayout& layout) {
  const Variables& variables = layout.variables;
  const auto each_departure = [&](const auto& visit) {
    for (int64_t row = 0; row < variables.depth(); ++row) {
      const int64_t lists = row / PottsLayout::chunk * variables.size();
      for (const int v : variables.departures(row)) visit(lists + v, row % PottsLayout::chunk);
    }
  };
  const int64_t chunks = divide_up(variables.depth(), PottsLayout::chunk);
  std::vector<int64_t>& starts = layout.holder_starts;
  // Counted two places on, so that filling moves each list's start into its own place.
  starts.assign(chunks * variables.size() + 2, 0);
  each_departure([&](int64_t list, int64_t) { ++starts[list + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  layout.holder_rows.resize(starts.back());
  each_departure([&](int64_t list, int64_t row) { layout.holder_rows[starts[list + 1]++] = row; });
}

/// The norm of the amino-acid part of a pair's block, less the whole block's mean.
float centred_norm(const Variables& variables, const Column& first, const Column& second,
                   const float* tile) {
  const auto each_entry = [&](const auto& term) {
    float sum = 0;
    for (int u = first.begin; u < first.end; ++u) {
      const float* row = tile + u % PottsLayout::slab * PottsLayout::slab;
      float row_sum = 0;
      for (int v = second.begin; v < second.end; ++v) {
        row_sum += term(variables[u], variables[v], row[v % PottsLayout::slab]);
      }
      sum += row_sum;
    }
    return sum;
  };
  const float mean = each_entry([](const Variable& u, const Variable& v, float coupling) {
    return static_cast<float>(u.members * v.members) * coupling / block_channels;
  });
  return std::sqrt(each_entry([&](const Variable& u, const Variable& v, float coupling) {
    const float centred = coupling - mean;
    return static_cast<float>(u.amino_acids() * v.amino_acids()) * centred * centred;
  }));
}

class CpuPottsObjective final : public PottsObjective {
 public:
  CpuPottsObjective(const Workers& workers, const WeightedRows& rows)
      : workers_(workers),
        layout_(rows),
        deflation_(layout_),
        mirror_(workers.memory.empty({layout_.field_offset()})),
        scratch_(workers.memory.empty({workers.threads, slab_scratch_size(layout_)})) {}

  int64_t size() const override { return layout_.field_offset() + layout_.variables.size(); }

  double evaluate(const Tensor& point, const Tensor& gradient) override {
    const int64_t slabs = layout_.slabs();
    std::vector<double> values(slabs);
    settle_on(point);
    workers_.each(slabs, [&](int64_t slab, int thread) {
      values[slab] = evaluate_slab(layout_, deflation_, slab, point.data(), gradient.data(),
                                   mirror_.data(), scratch_.data() + thread * scratch_.dim(1));
    });
    workers_.each(slabs, [&](int64_t turn, int) {
      const int64_t slab = slabs - 1 - turn;
      values[slab] +=
          finish_slab(layout_, deflation_, slab, point.data(), mirror_.data(), gradient.data());
      deflation_.measure(slab, gradient.data());
    });
    deflation_.settle();
    workers_.each(slabs, [&](int64_t second, int) {
      for (int64_t first = 0; first <= second; ++first) {
        float* tile = gradient.data() + PottsLayout::tile_offset(first, second);
        deflation_.apply(first, second, tile, tile);
      }
    });
    return std::reduce(values.begin(), values.end());
  }

  void coupling_norms(const Tensor& point, const Tensor& norms) override {
    settle_on(point);
    workers_.each(layout_.slabs(), [&](int64_t second, int) {
      for (int64_t first = 0; first <= second; ++first) {
        tile_couplings(layout_, deflation_, first, second, point.data(),
                       mirror_.data() + PottsLayout::tile_offset(first, second));
      }
    });
    fill_pairs(workers_, norms, [&](int64_t i, int64_t j) {
      const Column& first = layout_.variables.column(i);
      const Column& second = layout_.variables.column(j);
      const int64_t tile = PottsLayout::tile_offset(first.begin / PottsLayout::slab,
                                                    second.begin / PottsLayout::slab);
      return centred_norm(layout_.variables, first, second, mirror_.data() + tile);
    });
  }

 private:
  void settle_on(const Tensor& point) {
    workers_.each(layout_.slabs(), [&](int64_t turn, int) {
      deflation_.measure(layout_.slabs() - 1 - turn, point.data());
    });
    deflation_.settle();
  }

  Workers workers_;
  PottsLayout layout_;
  Deflation deflation_;
  Tensor mirror_;
  Tensor scratch_;
};

}  // namespace

PottsLayout::PottsLayout(const WeightedRows& rows)
    : variables(rows, slab),
      parts(divide_up(variables.size(), part_size)),
      penalty(coupling_penalty(rows.length())),
      frequencies(variables.size()),
      variances(variables.size()),
      shares(variables.size()),
      starting_fields(variables.size()) {
  for (int i = 0; i < variables.length(); ++i) {
    if (variables.column(i).begin % slab == 0) slab_columns.push_back(i);
    describe_column(*this, variables.column(i));
  }
  slab_columns.push_back(static_cast<int>(variables.length()));
  heaviest_row = std::ranges::max(rows.weights.values());
  split_departures(*this);
  list_holders(*this);
}

void PottsLayout::clear_unused(int64_t index, float* diagonal) const {
  for (int a = 0; a < slab; ++a) {
    const int column = variables[index * slab + a].column;
    std::fill_n(diagonal + a * slab,
                column < 0 ? slab : variables.column(column).end - index * slab, 0.0F);
  }
}

std::unique_ptr<PottsObjective> potts_objective(const Workers& workers, const WeightedRows& rows) {
  return std::make_unique<CpuPottsObjective>(workers, rows);
}

}  // namespace contactnet::cpu::alignment
