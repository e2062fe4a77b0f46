// The average-product correction of every map at once. For token i it is one product: the totals
// of tokens 0 to i, times the projection with each row scaled by i's share of that map's totals.
// The other half of the result is a mirror image. The limit is the rate of fused multiply-adds.

#include <vector>

#include <contactnet/kernels/cpu/network/product.hpp>
#include <contactnet/kernels/cpu/parallel.hpp>
#include <contactnet/kernels/cpu/transformer/kernels.hpp>

namespace contactnet::cpu {

int64_t CpuTransformer::correction_workspace(int64_t tokens, int64_t maps, int64_t features) {
  return Workspace::bytes_for({{maps, padded(features)}}) +
         Workspace::bytes_for(workers_.scratch((maps + tokens) * padded(features)));
}

void CpuTransformer::correct_pairs(const Tensor& pairs, const Tensor& totals,
                                   const Tensor& projection, const Tensor& output,
                                   Workspace workspace) {
  const int64_t maps = projection.dim(0);
  const int64_t features = projection.dim(1);
  const int64_t tokens = totals.size() / maps;
  std::vector<double> map_sums(maps);
  for (int64_t at = 0; at < totals.size(); ++at) map_sums[at % maps] += totals.data()[at];

  const Tensor factors = padded_rows(projection, workspace);
  const int64_t columns = factors.dim(1);
  const Tensor scratch = workspace.take(workers_.scratch((maps + tokens) * columns));
  parallel_tasks(workers_.threads, tokens, [&](int worker, int64_t i) {
    float* scaled = scratch.slice(worker, 1).data();
    float* expected = scaled + maps * columns;
    for (int64_t map = 0; map < maps; ++map) {
      const float share = map_sums[map] > 0 ? totals.data()[i * maps + map] / map_sums[map] : 0;
      for (int64_t at = map * columns; at < (map + 1) * columns; ++at) {
        scaled[at] = share * factors.data()[at];
      }
    }
    multiply_in_cache({.left = totals.data(),
                       .left_row_stride = maps,
                       .right = scaled,
                       .result = expected,
                       .rows = i + 1,
                       .depth = maps,
                       .columns = columns});
    for (int64_t j = 0; j <= i; ++j) {
      const int64_t at = (i * tokens + j) * features;
      const int64_t mirror = (j * tokens + i) * features;
      for (int64_t k = 0; k < features; ++k) {
        output.data()[at + k] = output.data()[mirror + k] =
            pairs.data()[at + k] + pairs.data()[mirror + k] - expected[j * columns + k];
      }
    }
  });
}

}  // namespace contactnet::cpu
