#pragma once

#include <memory>

#include <contactnet/kernels/backend.hpp>

namespace contactnet::cpu {

std::unique_ptr<AlignmentKernels> make_alignment_kernels(Memory& memory, int threads);

}  // namespace contactnet::cpu
