#include <contactnet/kernels/cuda/alignment/one_hot.cuh>

#include <numeric>

#include <contactnet/kernels/cuda/alignment/tiles.cuh>

namespace contactnet::cuda {
namespace {

__global__ void by_columns_kernel(int64_t depth, int64_t length, const uint8_t* states,
                                  uint8_t* columns) {
  __shared__ int tile[tile_side][tile_side + 1];
  const int64_t first_row = int64_t{blockIdx.x} * tile_side;
  const int64_t first_column = int64_t{blockIdx.y} * tile_side;
  for (const int64_t k : tile_rows()) {
    if (first_row + k >= depth || first_column + own_lane() >= length) continue;
    tile[k][own_lane()] = states[(first_row + k) * length + first_column + own_lane()];
  }
  __syncthreads();
  for (const int64_t k : tile_rows()) {
    if (first_row + own_lane() >= depth || first_column + k >= length) continue;
    columns[(first_column + k) * depth + first_row + own_lane()] = tile[own_lane()][k];
  }
}

__global__ void count_singles_kernel(int64_t order, int64_t depth, const uint8_t* columns,
                                     const float* weights, double* singles, float* centres) {
  constexpr float finest = 0x1p-11F;
  for (const int64_t u : warp_items(order)) {
    const uint8_t* column = columns + u / alphabet * depth;
    double count = 0;
    float total = 0;
    for (const int64_t row : lane_items(depth)) {
      total += weights[row];
      if (column[row] == u % alphabet) count += weights[row];
    }
    count = warp_sum(count);
    total = warp_sum(total);
    if (own_lane() != 0) continue;
    singles[u] = count;
    centres[u] = fminf(rintf(float(count) / total / finest) * finest, 1);
  }
}

__global__ void centre_kernel(int64_t size, Counts counts, RowChunk chunk, bool weighted,
                              SplitMatrix centred) {
  for (const int64_t index : thread_items(size)) {
    const int64_t u = index / centred.columns;
    const int64_t row = index - u * centred.columns;
    const float value = u < counts.order
                            ? (chunk.state(row, u / alphabet) == u % alphabet) - counts.centres[u]
                            : u == counts.order;
    centred.set(u, row, weighted ? value * chunk.weight(row) : value);
  }
}

}  // namespace

Tensor by_columns(Gpu& gpu, const Tensor& states) {
  const int64_t depth = states.dim(0);
  const int64_t length = states.dim(1);
  Tensor columns = gpu.memory().empty({length, depth}, DType::uint8);
  launch_grid(gpu, dim3(divide_up(depth, tile_side), divide_up(length, tile_side)),
              dim3(block_threads), by_columns_kernel, depth, length, states.data<uint8_t>(),
              columns.data<uint8_t>());
  return columns;
}

OneHotRows::OneHotRows(Gpu& gpu, const WeightedRows& rows)
    : gpu_(gpu),
      columns_(by_columns(gpu, rows.states)),
      weights_(rows.weights),
      singles_(gpu.empty_of<double>(order())),
      centres_(gpu.memory().empty({order()})) {
  launch_warps(gpu, count_singles_kernel, order(), depth(), columns_.data<uint8_t>(),
               weights_.data(), singles_.data<double>(), centres_.data());
  host_singles_ = gpu.memory().to_host(singles_);
}

Counts OneHotRows::counts() const {
  const double total = std::accumulate(singles().begin(), singles().begin() + alphabet, 0.0);
  return {order(), total, singles_.data<double>(), centres_.data()};
}

RowChunk OneHotRows::chunk(int64_t first) const {
  return {std::min(one_hot_chunk, depth() - first), columns_.data<uint8_t>() + first, depth(),
          weights_.data() + first};
}

Tensor OneHotRows::centred(const RowChunk& chunk, Scale scale) const {
  const bool weighted = scale == Scale::weighted;
  Tensor storage = split_storage(gpu_, weighted ? Halves::two : Halves::one, padded_order(),
                                 chunk.padded_rows());
  launch(gpu_, centre_kernel, padded_order() * chunk.padded_rows(), counts(), chunk, weighted,
         SplitMatrix::of(storage));
  return storage;
}

Tensor OneHotRows::scatter(const Observer& observer) const {
  Tensor matrix = gpu_.memory().empty({padded_order(), padded_order()});
  for (int64_t first = 0; first < depth(); first += one_hot_chunk) {
    const Tensor plain = centred(chunk(first), Scale::plain);
    const Tensor weighted = centred(chunk(first), Scale::weighted);
    multiply_lower(gpu_, SplitMatrix::of(weighted), SplitMatrix::of(plain), Matrix::of(matrix),
                   {.kept = first == 0 ? 0.0F : 1.0F});
    gpu_.report(observer, {"counting pairs", first + chunk(first).rows, depth()});
  }
  return matrix;
}

}  // namespace contactnet::cuda
