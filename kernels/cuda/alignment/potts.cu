// The pseudo-likelihood of a Potts model. With X the centred one-hot rows as columns, the logits
// are u + J X and the derivative by J is R X', where R = weight * (softmax - x). Those two products
// are nearly all of the time, and run in plain float16: X is exact in it, and the value is that of
// the rounded J.
//
// A point is the tiles of J's lower triangle, followed by u; each is measured in the units of
// alignment_maths.hpp. Entries of a tile that are no coupling have no effect and no gradient.

#include <contactnet/kernels/cuda/alignment/block_norms.cuh>
#include <contactnet/kernels/cuda/alignment/kernels.hpp>
#include <contactnet/kernels/cuda/alignment/one_hot.cuh>
#include <contactnet/kernels/cuda/alignment/tiles.cuh>

namespace contactnet::cuda {
namespace {

/// The model as kernels see it.
struct Potts {
  Counts counts;
  float penalty;
  /// u and the fields u - J q, each [order].
  float* offsets;
  float* fields;
  /// J, with zero blocks on the diagonal.
  SplitMatrix couplings;

  /// These three are for u >= v.
  __device__ bool coupled(int64_t u, int64_t v) const {
    return u < counts.order && u / alphabet > v / alphabet;
  }
  __device__ static int64_t coordinate(int64_t u, int64_t v) {
    return (triangular(u / tile_side) + v / tile_side) * tile_entries + u % tile_side * tile_side +
           v % tile_side;
  }
  __device__ float unit(int64_t u, int64_t v) const {
    const float first = counts.centres[u];
    const float second = counts.centres[v];
    return coupling_unit(first * (1 - first), second * (1 - second), counts.total, penalty);
  }
};

struct Coupling {
  Potts model;
  const float* point;

  __device__ float operator()(int64_t u, int64_t v) const {
    return model.coupled(u, v) ? model.unit(u, v) * point[Potts::coordinate(u, v)] : 0;
  }
  __device__ float operator()(int64_t i, int a, int64_t j, int b) const {
    return (*this)(i * alphabet + a, j * alphabet + b);
  }
};

__global__ void fields_kernel(int64_t order, Potts model, const float* coordinates) {
  const double* singles = model.counts.singles;
  for (const int64_t u : warp_items(order)) {
    const double* column = singles + u / alphabet * alphabet;
    const float mean =
        warp_sum(own_lane() < alphabet ? logf(starting_count(column[own_lane()])) : 0.0F);
    float centred = 0;
    for (const int64_t v : lane_items(order)) {
      centred += model.couplings.get(u, v) * model.counts.centres[v];
    }
    centred = warp_sum(centred);
    if (own_lane() != 0) continue;
    const float start = logf(starting_count(singles[u])) - mean / alphabet;
    model.offsets[u] = start + field_unit(singles[u]) * coordinates[u];
    model.fields[u] = model.offsets[u] - centred;
  }
}

/// Writes R from J X, and adds the cells' losses to `value`. A thread takes a row's 21 logits for
/// one column.
__global__ void residuals_kernel(int64_t cells, Potts model, RowChunk chunk, Matrix sums,
                                 SplitMatrix residuals, double* value) {
  double loss = 0;
  for (const int64_t cell : thread_items(cells)) {
    const int64_t first = cell / sums.columns * alphabet;
    const int64_t row = cell % sums.columns;
    const float weight = chunk.weight(row);
    const int state = chunk.state(row, first / alphabet);
    float shares[alphabet];
    float largest = -INFINITY;
    float own_logit = 0;
#pragma unroll
    for (int a = 0; a < alphabet; ++a) {
      shares[a] = sums(first + a, row) + model.offsets[first + a];
      largest = fmaxf(largest, shares[a]);
      if (a == state) own_logit = shares[a];
    }
    float total = 0;
#pragma unroll
    for (int a = 0; a < alphabet; ++a) total += shares[a] = expf(shares[a] - largest);
    loss += weight * (largest - own_logit + logf(total));
#pragma unroll
    for (int a = 0; a < alphabet; ++a) {
      residuals.set(first + a, row, weight * (shares[a] / total - (a == state)));
    }
  }
  add_from_all_threads(value, loss);
}

/// `products` is R X', whose column for the constant variable holds the sums of R. Both kernels add
/// their penalty to `value`.
__global__ void offset_gradient_kernel(int64_t order, Potts model, Matrix products, float* gradient,
                                       double* value) {
  double penalty = 0;
  for (const int64_t u : thread_items(order)) {
    const float field = model.fields[u];
    gradient[u] =
        field_unit(model.counts.singles[u]) * (products(u, order) + 2 * field_penalty * field);
    penalty += field_penalty * field * field;
  }
  add_from_all_threads(value, penalty);
}

__global__ void coupling_gradient_kernel(Potts model, Matrix products, float* gradient,
                                         double* value) {
  __shared__ SharedTile mirrored;
  const Tile tile(blockIdx.x);
  for (const int64_t row : tile_rows()) {
    if (tile.column + row >= products.rows) break;
    mirrored[own_lane()][row] = products(tile.column + row, tile.row + own_lane());
  }
  __syncthreads();
  const int64_t v = tile.column + own_lane();
  float penalty = 0;
  for (const int64_t row : tile_rows()) {
    const int64_t u = tile.row + row;
    float slope = 0;
    if (model.coupled(u, v)) {
      const float coupling = model.couplings.get(u, v);
      const float through_fields =
          model.fields[u] * model.counts.centres[v] + model.fields[v] * model.counts.centres[u];
      slope = model.unit(u, v) * (products(u, v) + mirrored[row][own_lane()] +
                                  2 * (model.penalty * coupling - field_penalty * through_fields));
      penalty += model.penalty * coupling * coupling;
    }
    gradient[Potts::coordinate(u, v)] = slope;
  }
  add_from_all_threads(value, double{penalty});
}

class GpuPottsObjective final : public PottsObjective {
 public:
  GpuPottsObjective(Gpu& gpu, const WeightedRows& rows)
      : gpu_(gpu),
        one_hot_(gpu, rows),
        order_(one_hot_.order()),
        padded_(one_hot_.padded_order()),
        coupling_count_(triangular(padded_ / tile_side) * tile_entries),
        vectors_(gpu.memory().empty({2, order_})),
        couplings_(split_storage(gpu, Halves::one, padded_, padded_)),
        model_{one_hot_.counts(), coupling_penalty(rows.length()), vectors_.data(),
               vectors_.data() + order_, SplitMatrix::of(couplings_)} {}

  int64_t size() const override { return coupling_count_ + order_; }

  double evaluate(const Tensor& point, const Tensor& gradient) override {
    fill_symmetric(gpu_, Coupling{model_, point.data()}, model_.couplings);
    launch_warps(gpu_, fields_kernel, order_, model_, point.data() + coupling_count_);
    const Tensor value = gpu_.zeros_of<double>(1);
    const Tensor storage = gpu_.memory().empty({order_, padded_});
    const Matrix products = Matrix::of(storage);
    for (int64_t first = 0; first < one_hot_.depth(); first += one_hot_chunk) {
      add_chunk(first, products, value.data<double>());
    }
    launch(gpu_, offset_gradient_kernel, order_, model_, products,
           gradient.data() + coupling_count_, value.data<double>());
    launch_tiles(gpu_, coupling_gradient_kernel, padded_, model_, products, gradient.data(),
                 value.data<double>());
    return gpu_.read<double>(value);
  }

  void coupling_norms(const Tensor& point, const Tensor& norms) override {
    frobenius_norms(gpu_, Coupling{model_, point.data()}, BlockPart::centred_amino_acids, norms);
  }

 private:
  void add_chunk(int64_t first, const Matrix& products, double* value) {
    const RowChunk chunk = one_hot_.chunk(first);
    const Tensor storage = one_hot_.centred(chunk, OneHotRows::Scale::plain);
    const SplitMatrix centred = SplitMatrix::of(storage);
    const Tensor sums = gpu_.memory().empty({order_, centred.columns});
    const Tensor residuals = split_storage(gpu_, Halves::one, order_, centred.columns);
    multiply(gpu_, model_.couplings.part(0, 0, order_, padded_), centred, Matrix::of(sums));
    launch(gpu_, residuals_kernel, sums.size() / alphabet, model_, chunk, Matrix::of(sums),
           SplitMatrix::of(residuals), value);
    multiply(gpu_, SplitMatrix::of(residuals), centred.transposed(), products,
             {.kept = first == 0 ? 0.0F : 1.0F});
  }

  Gpu& gpu_;
  OneHotRows one_hot_;
  int64_t order_;
  int64_t padded_;
  int64_t coupling_count_;
  Tensor vectors_;
  Tensor couplings_;
  Potts model_;
};

}  // namespace

std::unique_ptr<PottsObjective> GpuAlignmentKernels::potts_objective(const WeightedRows& rows) {
  return std::make_unique<GpuPottsObjective>(gpu_, rows);
}

}  // namespace contactnet::cuda
