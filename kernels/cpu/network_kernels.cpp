#include <contactnet/kernels/cpu/backend.hpp>

namespace contactnet::cpu {

std::unique_ptr<NetworkKernels> make_network_kernels(Memory&, int) {
  return nullptr;
}

}  // namespace contactnet::cpu
