// A triangle in three launches: to a matrix for each channel, with the softmax on the way; cuBLAS's
// products; and back, with the mean of (i, j) and (j, i). The matrices are padded with zeros to the
// multiple of 8 that tensor cores want. Memory bandwidth is the limit.

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/network/kernels.hpp>
#include <contactnet/kernels/cuda/pack.cuh>

namespace contactnet::cuda {
namespace {

/// A block takes this many channels, which fill a sector, of as many pixels at a time.
constexpr int group = 16;
static_assert(group * group == block_threads);

struct Planes {
  int length;
  int side;
  int channels;

  __device__ int64_t index(int image, int channel, int row, int column) const {
    return ((int64_t{image} * channels + channel) * side + row) * side + column;
  }
};

TensorSpec planes_spec(const TensorSpec& pairs, int64_t channels) {
  const int64_t side = round_up(pairs.shape[1], 8);
  return {{pairs.shape[0] * channels, side, side}, pairs.type};
}

/// The grid is (images * side, groups of channels, 2): the choices, and then the values.
template <typename T>
__global__ void to_planes_kernel(Planes planes, const T* input, float sharpness, T* shares,
                                 T* values) {
  constexpr int span = 4 * group;
  __shared__ float tile[group][span + 2];
  const int image = blockIdx.x / planes.side;
  const int row = blockIdx.x % planes.side;
  const bool choices = blockIdx.z == 0;
  const int own = threadIdx.x % group;
  const int turn = threadIdx.x / group;
  const int channel = blockIdx.y * group + own;
  const int length = row < planes.length && channel < planes.channels ? planes.length : 0;
  const int64_t first_pixel = (int64_t{image} * planes.length + row) * planes.length;
  const float factor = choices ? sharpness : 1;
  const auto read = [&](int column) {
    return factor *
           widen(input[((first_pixel + column) * 2 + blockIdx.z) * planes.channels + channel]);
  };

  float largest = -INFINITY;
  float total = 0;
  if (choices) {
    for (int j = turn; j < length; j += group) largest = fmaxf(largest, read(j));
    tile[own][turn] = largest;
    __syncthreads();
    for (int k = 0; k < group; ++k) largest = fmaxf(largest, tile[own][k]);
    float sum = 0;
    for (int j = turn; j < length; j += group) sum += expf(read(j) - largest);
    tile[own][group + turn] = sum;
    __syncthreads();
    for (int k = 0; k < group; ++k) total += tile[own][group + k];
  }

  T* target = choices ? shares : values;
  for (int first = 0; first < planes.side; first += span) {
    __syncthreads();
    for (int k = turn; k < span; k += group) {
      float value = 0;
      if (first + k < length)
        value = choices ? expf(read(first + k) - largest) / total : read(first + k);
      tile[own][k] = value;
    }
    __syncthreads();
    const int column = first + threadIdx.x % span;
    for (int k = threadIdx.x / span; k < group; k += block_threads / span) {
      const int plane = blockIdx.y * group + k;
      if (plane >= planes.channels || column >= planes.side) break;
      narrow(tile[k][column - first], target[planes.index(image, plane, row, column)]);
    }
  }
}

/// The grid is (tiles across, tiles down, images * groups of channels).
template <typename T>
__global__ void from_planes_kernel(Planes planes, const T* products, T* result) {
  __shared__ float tile[group][group * (group + 1) + 2];
  const int groups = (planes.channels + group - 1) / group;
  const int image = blockIdx.z / groups;
  const int first_channel = blockIdx.z % groups * group;
  const int top = blockIdx.y * group;
  const int left = blockIdx.x * group;
  const int fast = threadIdx.x % group;
  const int slow = threadIdx.x / group;
  const auto read = [&](int k, int row, int column) {
    const bool inside =
        first_channel + k < planes.channels && row < planes.side && column < planes.side;
    return inside ? widen(products[planes.index(image, first_channel + k, row, column)]) : 0.0F;
  };
  for (int k = 0; k < group; ++k)
    tile[k][slow * (group + 1) + fast] = read(k, top + slow, left + fast);
  __syncthreads();
  for (int k = 0; k < group; ++k)
    tile[k][fast * (group + 1) + slow] += read(k, left + slow, top + fast);
  __syncthreads();
  if (first_channel + fast >= planes.channels || left + slow >= planes.length) return;
  for (int k = 0; k < group && top + k < planes.length; ++k) {
    const int64_t pixel = (int64_t{image} * planes.length + top + k) * planes.length + left + slow;
    narrow(tile[fast][k * (group + 1) + slow] / 2,
           result[pixel * planes.channels + first_channel + fast]);
  }
}

}  // namespace

int64_t GpuTriangle::workspace(const TensorSpec& input) {
  return 3 * Workspace::bytes_for(planes_spec(input, input.shape[3] / 2));
}

void GpuTriangle::symmetric_triangle(const Tensor& input, float sharpness, const Tensor& result,
                                     Workspace workspace) {
  const TensorSpec spec = planes_spec(input.spec(), result.dim(3));
  const Tensor shares = workspace.take(spec);
  const Tensor values = workspace.take(spec);
  const Tensor products = workspace.take(spec);
  const Planes planes{static_cast<int>(result.dim(1)), static_cast<int>(spec.shape[1]),
                      static_cast<int>(result.dim(3))};
  const int64_t groups = divide_up(planes.channels, group);
  const int64_t tiles = divide_up(planes.length, group);
  with_type(input.type(), [&]<typename T>() {
    launch_grid(gpu_, dim3(input.dim(0) * planes.side, groups, 2), dim3(block_threads),
                to_planes_kernel<T>, planes, input.data<T>(), sharpness, shares.data<T>(),
                values.data<T>());
    GpuProduct(gpu_).multiply(Matrices::of(shares), Matrices::of(values), Matrices::of(products),
                              {});
    launch_grid(gpu_, dim3(tiles, tiles, input.dim(0) * groups), dim3(block_threads),
                from_planes_kernel<T>, planes, products.data<T>(), result.data<T>());
  });
}

}  // namespace contactnet::cuda
