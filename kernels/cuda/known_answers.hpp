#pragma once

#include <contactnet/kernels/backend.hpp>
#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// Throws Error unless both kinds of convolution, a product and a factorisation give their known
/// answers. NVIDIA's libraries load their code late, so only such work shows that they are whole.
void check_known_answers(Gpu& gpu, Backend& backend);

}  // namespace contactnet::cuda
