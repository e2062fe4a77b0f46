// The pseudo-likelihood of a Potts model. With X the centred one-hot rows, the logits are u + X J
// and the derivative by J is X' R, where R = weight * (softmax - x). Those two float32 products are
// nearly all of the time.
//
// A point is a 21 x 21 block for each pair of columns i < j, in the order of j and then i, followed
// by u; each is measured in the units of alignment_maths.hpp.

#include <contactnet/kernels/cuda/alignment.hpp>
#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/one_hot.cuh>
#include <contactnet/kernels/cuda/pair_scores.hpp>
#include <contactnet/kernels/cuda/product.hpp>
#include <contactnet/kernels/cuda/softmax.cuh>

namespace contactnet::cuda {
namespace {

/// The model as kernels see it.
struct Potts {
  Counts counts;
  float penalty;
  /// f, u and the fields u - J f, each [order].
  float* frequencies;
  float* offsets;
  float* fields;
  /// J, [order, order], with zero blocks on the diagonal.
  float* couplings;

  /// For u of an earlier column than v.
  __device__ static int64_t coordinate(int64_t u, int64_t v) {
    const int64_t j = v / alphabet;
    return (j * (j - 1) / 2 + u / alphabet) * block_channels + u % alphabet * alphabet +
           v % alphabet;
  }

  __device__ float unit(int64_t u, int64_t v) const {
    const float first = frequencies[u] * (1 - frequencies[u]);
    const float second = frequencies[v] * (1 - frequencies[v]);
    return coupling_unit(first, second, counts.total, penalty);
  }
};

__global__ void offsets_kernel(int64_t order, Potts model, const float* coordinates) {
  const double* singles = model.counts.singles;
  for (const int64_t u : thread_items(order)) {
    const double* column = singles + u / alphabet * alphabet;
    float mean = 0;
    for (int a = 0; a < alphabet; ++a) mean += logf(starting_count(column[a])) / alphabet;
    const float start = logf(starting_count(singles[u])) - mean;
    model.offsets[u] = model.fields[u] = start + field_unit(singles[u]) * coordinates[u];
    model.frequencies[u] = model.counts.frequency(u);
  }
}

__global__ void couplings_kernel(int64_t size, Potts model, const float* point) {
  for (const int64_t index : thread_items(size)) {
    const int64_t row = index / model.counts.order;
    const int64_t column = index % model.counts.order;
    const int64_t u = row < column ? row : column;
    const int64_t v = row < column ? column : row;
    const bool coupled = u / alphabet != v / alphabet;
    model.couplings[index] = coupled ? model.unit(u, v) * point[Potts::coordinate(u, v)] : 0;
  }
}

/// Turns X J into R, and adds the cells' losses to `value`.
__global__ void residuals_kernel(int64_t cells, Potts model, const uint8_t* states,
                                 const float* weights, float* sums, double* value) {
  const int64_t length = model.counts.order / alphabet;
  double loss = 0;
  for (const int64_t cell : thread_items(cells)) {
    float* logits = sums + cell * alphabet;
    for (int a = 0; a < alphabet; ++a) logits[a] += model.offsets[cell % length * alphabet + a];
    const LocalSoftmax softmax(logits, alphabet);
    const float weight = weights[cell / length];
    const int state = states[cell];
    loss -= weight * softmax.log_probability(logits[state]);
    for (int a = 0; a < alphabet; ++a) {
      logits[a] = weight * (softmax.probability(logits[a]) - (a == state));
    }
  }
  add_from_all_threads(value, loss);
}

/// `gradient` comes in as the column sums of R. Adds the penalty to `value`.
__global__ void offset_gradient_kernel(int64_t order, Potts model, float* gradient, double* value) {
  double penalty = 0;
  for (const int64_t u : thread_items(order)) {
    const float field = model.fields[u];
    gradient[u] = field_unit(model.counts.singles[u]) * (gradient[u] + 2 * field_penalty * field);
    penalty += field_penalty * field * field;
  }
  add_from_all_threads(value, penalty);
}

/// `products` is X' R. Adds the penalty to `value`.
__global__ void coupling_gradient_kernel(int64_t size, Potts model, const float* products,
                                         float* gradient, double* value) {
  const int64_t order = model.counts.order;
  double penalty = 0;
  for (const int64_t index : thread_items(size)) {
    const int64_t u = index / order;
    const int64_t v = index % order;
    if (u / alphabet >= v / alphabet) continue;
    const float coupling = model.couplings[index];
    const float through_fields =
        model.fields[u] * model.frequencies[v] + model.fields[v] * model.frequencies[u];
    const float slope = products[index] + products[v * order + u] + 2 * model.penalty * coupling -
                        2 * field_penalty * through_fields;
    gradient[Potts::coordinate(u, v)] = model.unit(u, v) * slope;
    penalty += model.penalty * coupling * coupling;
  }
  add_from_all_threads(value, penalty);
}

class GpuPottsObjective final : public PottsObjective {
 public:
  GpuPottsObjective(Gpu& gpu, NetworkKernels& network, const WeightedRows& rows)
      : gpu_(gpu),
        network_(network),
        one_hot_(gpu, rows),
        order_(one_hot_.order()),
        coupling_count_(rows.length() * (rows.length() - 1) / 2 * block_channels),
        frequencies_(gpu.memory().empty({1, order_})),
        offsets_(gpu.memory().empty({1, order_})),
        fields_(gpu.memory().empty({1, order_})),
        couplings_(gpu.memory().empty({order_, order_})),
        model_{one_hot_.counts(),   coupling_penalty(rows.length()),
               frequencies_.data(), offsets_.data(),
               fields_.data(),      couplings_.data()} {}

  int64_t size() const override { return coupling_count_ + order_; }

  double evaluate(const Tensor& point, const Tensor& gradient) override {
    expand(point);
    const Tensor value = gpu_.zeros_of<double>(1);
    const Tensor products = gpu_.memory().zeros({order_, order_});
    const Tensor offset_gradient = gradient.slice(coupling_count_, order_);
    gpu_.memory().clear(offset_gradient);
    const WeightedRows& rows = one_hot_.rows();
    for (int64_t first = 0; first < rows.depth(); first += one_hot_chunk) {
      const Tensor centred = one_hot_.centred(first, OneHotRows::Scale::plain);
      const Tensor residuals = gpu_.empty_like(centred);
      multiply_into(gpu_, centred, couplings_, residuals);
      launch(gpu_, residuals_kernel, centred.dim(0) * rows.length(), model_,
             rows.states.data<uint8_t>() + first * rows.length(), rows.weights.data() + first,
             residuals.data(), value.data<double>());
      multiply_into(gpu_, centred, residuals, products, {.transpose = Transpose::left, .kept = 1});
      network_.add_channel_sums(residuals, offset_gradient);
    }
    launch(gpu_, offset_gradient_kernel, order_, model_, offset_gradient.data(),
           value.data<double>());
    launch(gpu_, coupling_gradient_kernel, products.size(), model_, products.data(),
           gradient.data(), value.data<double>());
    return gpu_.read<double>(value);
  }

  void coupling_norms(const Tensor& point, const Tensor& norms) override {
    expand(point);
    frobenius_norms(gpu_, couplings_, BlockPart::centred_amino_acids, norms);
  }

 private:
  void expand(const Tensor& point) {
    launch(gpu_, offsets_kernel, order_, model_, point.data() + coupling_count_);
    launch(gpu_, couplings_kernel, couplings_.size(), model_, point.data());
    multiply_into(gpu_, frequencies_, couplings_, fields_, {.factor = -1, .kept = 1});
  }

  Gpu& gpu_;
  NetworkKernels& network_;
  OneHotRows one_hot_;
  int64_t order_;
  int64_t coupling_count_;
  Tensor frequencies_;
  Tensor offsets_;
  Tensor fields_;
  Tensor couplings_;
  Potts model_;
};

}  // namespace

std::unique_ptr<PottsObjective> GpuAlignmentKernels::potts_objective(const WeightedRows& rows) {
  return std::make_unique<GpuPottsObjective>(gpu_, network_, rows);
}

}  // namespace contactnet::cuda
