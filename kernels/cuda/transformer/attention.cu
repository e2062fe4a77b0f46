// Attention as batched float32 products in cuBLAS, a head to each matrix. One layer's maps exist
// whole, since their projection needs them all. Writing and reading them is the limit.

#include <cmath>

#include <contactnet/kernels/cuda/launch.cuh>
#include <contactnet/kernels/cuda/transformer/kernels.hpp>

namespace contactnet::cuda {
namespace {

/// A thread turns one pair of channels of a query, and the same of its key.
__global__ void rotate_kernel(int64_t count, const float* queries, const float* keys,
                              const float* rotation, int64_t heads, int64_t half,
                              float* turned_queries, float* turned_keys) {
  for (const int64_t index : thread_items(count)) {
    const int64_t c = index % half;
    const int64_t at = 2 * (index - c) + c;
    const float* angle = rotation + index / (half * heads) * 2 * half + c;
    const float cosine = angle[0];
    const float sine = angle[half];
    turned_queries[at] = queries[at] * cosine - queries[at + half] * sine;
    turned_queries[at + half] = queries[at] * sine + queries[at + half] * cosine;
    turned_keys[at] = keys[at] * cosine - keys[at + half] * sine;
    turned_keys[at + half] = keys[at] * sine + keys[at + half] * cosine;
  }
}

/// From [heads, tokens].
__global__ void totals_kernel(int64_t count, const float* sums, const float* counted, int64_t heads,
                              float* totals) {
  for (const int64_t index : thread_items(count)) {
    const int64_t token = index / heads;
    totals[index] = sums[index % heads * (count / heads) + token] * counted[token];
  }
}

__global__ void map_sums_kernel(int64_t maps, const float* totals, int64_t tokens, float* sums) {
  for (const int64_t map : thread_items(maps)) {
    float sum = 0;
    for (int64_t token = 0; token < tokens; ++token) sum += totals[token * maps + map];
    sums[map] = sum;
  }
}

/// scaled(m, j, k) = projection(m, k) totals(j, m) / sums(m).
__global__ void scale_projection_kernel(int64_t count, const float* projection, const float* totals,
                                        const float* sums, int64_t tokens, int64_t features,
                                        float* scaled) {
  const int64_t maps = count / (tokens * features);
  for (const int64_t index : thread_items(count)) {
    const int64_t map = index / (tokens * features);
    const float total = totals[index / features % tokens * maps + map];
    const float share = sums[map] > 0 ? total / sums[map] : 0;
    scaled[index] = share * projection[map * features + index % features];
  }
}

/// `output` comes with the average products. One thread writes both (i, j) and (j, i), which makes
/// them equal to the last bit.
__global__ void correct_kernel(int64_t count, const float* pairs, int64_t tokens, int64_t features,
                               float* output) {
  for (const int64_t index : thread_items(count)) {
    const int64_t i = index / (tokens * features);
    const int64_t j = index / features % tokens;
    if (j > i) continue;
    const int64_t mirror = (j * tokens + i) * features + index % features;
    const float value = pairs[index] + pairs[mirror] - output[index];
    output[index] = value;
    output[mirror] = value;
  }
}

}  // namespace

int64_t GpuTransformer::attention_workspace(const AttentionSize& size) {
  return 2 * Workspace::bytes_for({{size.tokens, size.heads, size.head_width}}) +
         2 * Workspace::bytes_for({{size.heads, size.tokens, size.tokens}}) +
         Workspace::bytes_for({{size.heads, size.tokens}});
}

void GpuTransformer::attend(const AttentionInputs& inputs, const AttentionOutputs& outputs,
                            Workspace workspace) {
  const AttentionSize size = attention_size(inputs);
  const int64_t tokens = size.tokens;
  const int64_t heads = size.heads;
  const int64_t width = size.head_width;
  const Tensor queries = workspace.take(inputs.queries.spec());
  const Tensor keys = workspace.take(inputs.keys.spec());
  const Tensor scores = workspace.take({{1, heads, tokens, tokens}});
  const Tensor maps = workspace.take(scores.spec());
  const Tensor sums = workspace.take({{heads, tokens}});
  const auto by_head = [&](const Tensor& tensor) {
    return Matrices{tensor, heads, tokens, width, 0, width, heads * width};
  };
  GpuProduct product(gpu_);

  launch(gpu_, rotate_kernel, queries.size() / 2, inputs.queries.data(), inputs.keys.data(),
         inputs.rotation.data(), heads, width / 2, queries.data(), keys.data());
  product.multiply(by_head(queries), by_head(keys).transposed(), Matrices::of(scores),
                   {.product = 1 / std::sqrt(static_cast<float>(width))});
  GpuNormalisation(gpu_).softmax(scores, 1, maps);
  product.multiply(Matrices::of(maps), by_head(inputs.values), by_head(outputs.attended), {});

  const Matrices counted{.tensor = inputs.counted, .rows = 1, .columns = tokens, .batch_stride = 0};
  product.multiply(counted, Matrices::of(maps), Matrices::of(sums, 1, tokens), {});
  product.multiply(counted, Matrices::of(maps).transposed(), Matrices::of(sums, 1, tokens),
                   {.kept = 1});
  launch(gpu_, totals_kernel, sums.size(), sums.data(), inputs.counted.data(), heads,
         outputs.totals.data());

  if (inputs.earlier_pairs) gpu_.memory().copy(inputs.earlier_pairs, outputs.pairs);
  product.multiply(Matrices::of(maps, heads, tokens * tokens).transposed(),
                   Matrices::of(inputs.projection),
                   Matrices::of(outputs.pairs, tokens * tokens, size.features),
                   {.kept = inputs.earlier_pairs ? 1.0F : 0.0F});
}

int64_t GpuTransformer::correction_workspace(int64_t tokens, int64_t maps, int64_t features) {
  return Workspace::bytes_for({{maps, 1}}) + Workspace::bytes_for({{maps, tokens * features}});
}

void GpuTransformer::correct_pairs(const Tensor& pairs, const Tensor& totals,
                                   const Tensor& projection, const Tensor& output,
                                   Workspace workspace) {
  const int64_t maps = projection.dim(0);
  const int64_t features = projection.dim(1);
  const int64_t tokens = totals.size() / maps;
  const Tensor sums = workspace.take({{maps, 1}});
  const Tensor scaled = workspace.take({{maps, tokens * features}});
  launch(gpu_, map_sums_kernel, maps, totals.data(), tokens, sums.data());
  launch(gpu_, scale_projection_kernel, scaled.size(), projection.data(), totals.data(),
         sums.data(), tokens, features, scaled.data());
  GpuProduct(gpu_).multiply(Matrices::of(totals, tokens, maps), Matrices::of(scaled),
                            Matrices::of(output, tokens, tokens * features), {});
  launch(gpu_, correct_kernel, output.size(), pairs.data(), tokens, features, output.data());
}

}  // namespace contactnet::cuda
