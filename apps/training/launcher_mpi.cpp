// For builds with MPI.

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <set>
#include <thread>
#include <vector>

#include "apps/training/launcher.hpp"

namespace contactnet::app {
namespace {

class MpiGroup final : public ProcessGroup {
 public:
  MpiGroup() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_.index);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_.count);
  }

  Rank rank() const override { return rank_; }

  void sum(std::span<double> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  }

  void sum(const Context& context, const Tensor& tensor) override {
    if (!tried_links_) links_ = link_devices(context);
    tried_links_ = true;
    if (links_) return links_->sum(tensor);
    const Tensor values = context.memory().to_host(tensor);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
    context.memory().copy(values, tensor);
  }

 private:
  /// Null if the sums must go through the host.
  std::unique_ptr<DeviceLinks> link_devices(const Context& context) {
    std::unique_ptr<DeviceLinks> links = context.make_links();
    if (any(!links) || any_share_a_gpu(*links)) return nullptr;
    links->connect(rank_.index, rank_.count, [](std::span<std::byte> bytes) {
      MPI_Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, MPI_COMM_WORLD);
    });
    return links;
  }

  bool any_share_a_gpu(const DeviceLinks& links) const {
    const auto own = links.identity();
    std::vector all(rank_.count, own);
    MPI_Allgather(own.data(), sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE,
                  MPI_COMM_WORLD);
    return std::set(all.begin(), all.end()).size() < all.size();
  }

  Rank rank_;
  bool tried_links_ = false;
  std::unique_ptr<DeviceLinks> links_;
};

// Starting MPI takes time and opens connections, which a lone process can do without.
bool has_launcher() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return std::ranges::any_of(std::initializer_list{"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"},
                             is_set);
}

}  // namespace

Launch::Launch() {
  if (!has_launcher()) return;
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  group_ = std::make_unique<MpiGroup>();
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_.index);
  MPI_Comm_size(machine, &local_.count);
  MPI_Comm_free(&machine);
}

void Launch::finish(int exit_code) {
  if (!has_launcher()) return;
  if (exit_code != 0) {
    // The launcher drops the output that it has not yet forwarded, which says what went wrong.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    MPI_Abort(MPI_COMM_WORLD, exit_code);
  }
  group_.reset();
  MPI_Finalize();
}

}  // namespace contactnet::app
