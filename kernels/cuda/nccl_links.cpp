// NCCL is loaded on demand, so that nodes which only run inference do not need it.

#include <contactnet/kernels/cuda/nccl_links.hpp>

#if __has_include(<nccl.h>)

#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <contactnet/core/error.hpp>

namespace contactnet::cuda {
namespace {

class NcclLinks final : public DeviceLinks {
 public:
  NcclLinks(Gpu& gpu, void* library) : gpu_(gpu), library_(library) {}

  ~NcclLinks() override {
    // Unlike ncclCommDestroy, this does not wait for processes that may have failed.
    auto* const abort = find<decltype(ncclCommAbort)>("ncclCommAbort");
    if (communicator_ != nullptr && abort != nullptr) abort(communicator_);
  }

  std::array<char, 16> identity() const override {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, gpu_.ordinal()), "identify the GPU");
    return std::to_array(card.uuid.bytes);
  }

  void connect(int rank, int count,
               const std::function<void(std::span<std::byte>)>& broadcast) override {
    ncclUniqueId id{};
    if (rank == 0) call<decltype(ncclGetUniqueId)>("ncclGetUniqueId", &id);
    broadcast(std::as_writable_bytes(std::span(&id, 1)));
    gpu_.synchronise();
    call<decltype(ncclCommInitRank)>("ncclCommInitRank", &communicator_, count, id, rank);
  }

  void sum(const Tensor& tensor) override {
    call<decltype(ncclAllReduce)>("ncclAllReduce", tensor.data(), tensor.data(), tensor.size(),
                                  ncclFloat32, ncclSum, communicator_, gpu_.stream());
  }

 private:
  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  template <typename Function, typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    Function* function = find<Function>(name);
    if (function == nullptr) throw Error(fmt::format("this NCCL has no {}", name));
    const ncclResult_t status = function(arguments...);
    if (status == ncclSuccess) return;
    throw Error(fmt::format("{} failed: {}", name,
                            find<decltype(ncclGetErrorString)>("ncclGetErrorString")(status)));
  }

  Gpu& gpu_;
  void* library_;
  ncclComm_t communicator_ = nullptr;
};

}  // namespace

std::unique_ptr<DeviceLinks> make_nccl_links(Gpu& gpu) {
  void* library = dlopen("libnccl.so.2", RTLD_NOW);
  return library == nullptr ? nullptr : std::make_unique<NcclLinks>(gpu, library);
}

}  // namespace contactnet::cuda

#else

std::unique_ptr<contactnet::DeviceLinks> contactnet::cuda::make_nccl_links(Gpu& /*gpu*/) {
  return nullptr;
}

#endif
