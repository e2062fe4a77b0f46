#include <contactnet/data/features/alignment_features.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/features/contact_energies.hpp>
#include <contactnet/data/features/minimise.hpp>
#include <contactnet/data/features/pssm.hpp>
#include <contactnet/data/features/residue_axes.hpp>
#include <contactnet/kernels/alignment_maths.hpp>

namespace contactnet {
namespace {

static_assert(state_count == alphabet);

/// In the order of Weighting, and rounded as ResPRE, FreeContact and alnstats round them.
MatchThresholds match_thresholds(int64_t columns) {
  const int length = static_cast<int>(columns);
  return {length * 8 / 10 + 1, (length * 7 + 9) / 10,
          std::min(length, length - length * 38 / 100 + 1)};
}

void check(const Alignment& alignment) {
  if (alignment.depth() == 0) throw InputError("the alignment is empty");
  if (alignment.depth() * alignment.length() != std::ssize(alignment.states)) {
    throw InputError("the alignment's last row is not as long as its query");
  }
  if (std::ranges::max(alignment.states) >= state_count) {
    throw InputError("the alignment holds a state that is not an index into state_letters");
  }
}

/// FreeContact leaves out the columns whose weight is more than 90% gaps.
std::vector<int64_t> occupied_columns(const Alignment& alignment, std::span<const float> weights) {
  std::vector<double> gaps(alignment.length());
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const auto states = alignment.row(row);
    for (size_t i = 0; i < states.size(); ++i) gaps[i] += states[i] == 0 ? weights[row] : 0;
  }
  const double most = 0.9 * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<int64_t> columns;
  for (int64_t i = 0; i < alignment.length(); ++i) {
    if (gaps[i] <= most) columns.push_back(i);
  }
  return columns;
}

Tensor states_of(const Alignment& alignment, std::span<const int64_t> columns) {
  Tensor states = Tensor::zeros({alignment.depth(), std::ssize(columns)}, DType::uint8);
  auto* next = states.data<uint8_t>();
  for (int64_t row = 0; row < alignment.depth(); ++row) {
    const auto letters = alignment.row(row);
    for (const int64_t i : columns) *next++ = letters[i];
  }
  return states;
}

Tensor host_copy(const Tensor& tensor) {
  return Tensor::from(tensor.shape(), tensor.values());
}

}  // namespace

AlignmentFeatures::AlignmentFeatures(const Context& context, const Alignment& alignment)
    : context_(context), alignment_(alignment) {
  check(alignment);
}

std::span<const float> AlignmentFeatures::weights() {
  return host_weights(Weighting::identity_80).values();
}

std::span<const float> AlignmentFeatures::residue_weights() {
  if (!residue_weights_) {
    const Tensor found = context_.memory().empty({alignment_.depth()});
    context_.alignment().residue_weights(states(), found, context_.observer());
    residue_weights_ = context_.memory().to_host(found);
  }
  return residue_weights_.values();
}

Covariation AlignmentFeatures::covariation() {
  residue_weights();
  Memory& memory = context_.memory();
  const int64_t length = alignment_.length();
  const Covariation result{
      memory.empty({length, length}),
      memory.empty({1, length, length, residue_axis_count * residue_axis_count}),
      memory.empty({length, length})};
  context_.alignment().covariation({states(), memory.to_device(residue_weights_)}, residue_axes(),
                                   result, context_.observer());
  return {memory.to_host(result.norms), memory.to_host(result.components),
          memory.to_host(result.overlap)};
}

double AlignmentFeatures::neff() {
  const auto values = residue_weights();
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Tensor AlignmentFeatures::precision() {
  const WeightedRows weighted = rows(Weighting::identity_80);
  const int64_t length = alignment_.length();
  Tensor matrix = context_.memory().empty({1, length, length, block_channels});
  context_.alignment().precision_matrix(weighted, matrix, context_.observer());
  return matrix;
}

Tensor AlignmentFeatures::couplings(CouplingMethod method) {
  switch (method) {
    case CouplingMethod::plmdca:
      return pseudo_likelihood_couplings();
    case CouplingMethod::mfdca:
      return mean_field_couplings();
    case CouplingMethod::precision:
      return average_product_corrected(precision_norms(context_, precision()));
    default:
      gather_pair_statistics();
      return method == CouplingMethod::mi ? host_copy(information_)
                                          : average_product_corrected(information_);
  }
}

Tensor AlignmentFeatures::potential() {
  gather_pair_statistics();
  return host_copy(potential_);
}

Tensor AlignmentFeatures::pssm() const {
  return position_specific_scores(alignment_);
}

const Tensor& AlignmentFeatures::states() {
  if (!states_) {
    const Tensor rows = Tensor::zeros({alignment_.depth(), alignment_.length()}, DType::uint8);
    std::ranges::copy(alignment_.states, rows.data<uint8_t>());
    states_ = context_.memory().to_device(rows);
  }
  return states_;
}

void AlignmentFeatures::weigh_rows() {
  if (weights_) return;
  const MatchThresholds thresholds = match_thresholds(alignment_.length());
  const Tensor found = context_.memory().empty({std::ssize(thresholds), alignment_.depth()});
  context_.alignment().sequence_weights(states(), thresholds, found, context_.observer());
  weights_ = context_.memory().to_host(found);
}

Tensor AlignmentFeatures::host_weights(Weighting weighting) {
  weigh_rows();
  return weights_.slice(static_cast<int>(weighting), 1).reshaped({alignment_.depth()});
}

WeightedRows AlignmentFeatures::rows(Weighting weighting) {
  const Tensor chosen = context_.memory().to_device(host_weights(weighting));
  return {states_, chosen};
}

Tensor AlignmentFeatures::pseudo_likelihood_couplings() {
  const auto objective = context_.alignment().potts_objective(rows(Weighting::identity_80));
  const Tensor norms = context_.memory().empty({alignment_.length(), alignment_.length()});
  objective->coupling_norms(minimise(context_, *objective), norms);
  return average_product_corrected(context_.memory().to_host(norms));
}

Tensor AlignmentFeatures::mean_field_couplings() {
  const Tensor row_weights = host_weights(Weighting::identity_70);
  const std::vector<int64_t> columns = occupied_columns(alignment_, row_weights.values());
  const int64_t kept = std::ssize(columns);
  const int64_t length = alignment_.length();
  Tensor scores = Tensor::zeros({length, length});
  if (kept == 0) return scores;

  Memory& memory = context_.memory();
  const Tensor norms = memory.empty({kept, kept});
  const Tensor states = kept == length ? states_ : memory.to_device(states_of(alignment_, columns));
  context_.alignment().mean_field_norms({states, memory.to_device(row_weights)}, norms,
                                        context_.observer());
  const Tensor corrected = average_product_corrected(memory.to_host(norms));
  for (int64_t k = 0; k < corrected.size(); ++k) {
    scores.data()[columns[k / kept] * length + columns[k % kept]] = corrected.data()[k];
  }
  return scores;
}

void AlignmentFeatures::gather_pair_statistics() {
  if (potential_) return;
  const Shape shape{alignment_.length(), alignment_.length()};
  const Tensor information = context_.memory().empty(shape);
  const Tensor energy = context_.memory().empty(shape);
  context_.alignment().pair_statistics(rows(Weighting::identity_62), contact_energies(),
                                       information, energy, context_.observer());
  information_ = context_.memory().to_host(information);
  potential_ = context_.memory().to_host(energy);
}

std::string shallowness_warning(int64_t depth, double neff) {
  constexpr double few_sequences = 30;
  if (neff >= few_sequences) return "";
  return fmt::format("the alignment is shallow (depth {}, Neff {:.1f}): there is little evidence",
                     depth, neff);
}

Feature feature_behind(CouplingMethod method) {
  switch (method) {
    case CouplingMethod::plmdca:
      return Feature::plmdca;
    case CouplingMethod::mfdca:
      return Feature::mfdca;
    case CouplingMethod::precision:
      return Feature::precision;
    default:
      return Feature::pair_statistics;
  }
}

}  // namespace contactnet
