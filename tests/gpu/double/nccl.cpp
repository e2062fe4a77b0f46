// NCCL, between the processes of one machine, through a file that they all map.

#include <fcntl.h>
#include <nccl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/memory.hpp"
#include "tests/gpu/double/streams.hpp"

using namespace gpu_double;

namespace {

constexpr int most_ranks = 8;
constexpr size_t chunk = 1 << 16;

struct Meeting {
  pthread_barrier_t barrier;
  bool has_barrier;
  std::array<int, most_ranks> cards;
  std::array<std::array<float, chunk>, most_ranks> values;
};

}  // namespace

struct ncclComm {  // NOLINT(readability-identifier-naming)
  Meeting* meeting;
  int rank;
  int count;

  void wait() const { pthread_barrier_wait(&meeting->barrier); }
};

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  const std::string name = std::filesystem::temp_directory_path() / "nccl-double-XXXXXX";
  *id = {};
  name.copy(id->internal, sizeof id->internal - 1);
  const int file = mkstemp(id->internal);
  const bool made = ftruncate(file, sizeof(Meeting)) == 0;
  close(file);
  return made ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int count, ncclUniqueId id, int rank) {
  const int file = open(id.internal, O_RDWR);
  if (file < 0 || count > most_ranks || lockf(file, F_LOCK, 0) != 0) return ncclSystemError;
  auto* meeting = static_cast<Meeting*>(
      mmap(nullptr, sizeof(Meeting), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  if (!meeting->has_barrier) {
    pthread_barrierattr_t between_processes;
    pthread_barrierattr_init(&between_processes);
    pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    meeting->has_barrier = pthread_barrier_init(&meeting->barrier, &between_processes, count) == 0;
  }
  meeting->cards[rank] = selected_card();
  close(file);
  pthread_barrier_wait(&meeting->barrier);
  unlink(id.internal);
  // The real one refuses ranks that share a card.
  const auto cards = meeting->cards.begin();
  if (std::count(cards, cards + count, selected_card()) > 1) return ncclInvalidUsage;
  *communicator = new ncclComm{meeting, rank, count};
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* source, void* target, size_t size, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  if (type != ncclFloat32 || operation != ncclSum) fail("this reduction is not modelled");
  enqueue_call("sum over ranks", stream, [=, group = *communicator] {
    require_on_card(source, size * sizeof(float));
    require_on_card(target, size * sizeof(float));
    auto& values = group.meeting->values;
    for (size_t first = 0; first < size; first += chunk) {
      const size_t count = std::min(chunk, size - first);
      std::copy_n(static_cast<const float*>(source) + first, count, values[group.rank].begin());
      group.wait();
      for (size_t k = 0; k < count; ++k) {
        float sum = 0;
        for (int rank = 0; rank < group.count; ++rank) sum += values[rank][k];
        static_cast<float*>(target)[first + k] = sum;
      }
      group.wait();
    }
  });
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  delete communicator;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t status) {
  return status == ncclInvalidUsage ? "invalid usage" : "unhandled system error";
}
