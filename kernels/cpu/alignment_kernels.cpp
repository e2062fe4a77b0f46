#include <contactnet/kernels/cpu/backend.hpp>

namespace contactnet::cpu {

std::unique_ptr<AlignmentKernels> make_alignment_kernels(Memory&, int) {
  return nullptr;
}

}  // namespace contactnet::cpu
