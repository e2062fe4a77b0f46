#include <contactnet/core/memory.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <contactnet/core/memory_error.hpp>
#include <contactnet/core/resources.hpp>

namespace contactnet {

class Memory::Pool : public std::enable_shared_from_this<Pool> {
 public:
  struct Block {
    std::byte* start;
    int64_t bytes;
  };

  explicit Pool(std::unique_ptr<Allocator> allocator) : allocator_(std::move(allocator)) {}

  Allocator& allocator() { return *allocator_; }

  Block take(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    Block block = take_kept(bytes);
    if (block.start == nullptr) block = take_new(bytes);
    in_use_ += block.bytes;
    peak_ = std::max(peak_, in_use_);
    return block;
  }

  void give_back(Block block) {
    const std::lock_guard lock(mutex_);
    in_use_ -= block.bytes;
    kept_bytes_ += block.bytes;
    kept_.push_back(block);
    if (closed_) keep_at_most(0);
  }

  /// Keeps nothing from now on, so that a tensor which outlives its Memory holds only itself.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    keep_at_most(0);
  }

  void trim() {
    const std::lock_guard lock(mutex_);
    keep_at_most(0);
    peak_ = in_use_;
  }

  void keep_spare(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    spare_bytes_ = std::max(spare_bytes_, bytes);
  }

  int64_t available() {
    const std::lock_guard lock(mutex_);
    return allocator_->available() + kept_bytes_;
  }

  int64_t peak() {
    const std::lock_guard lock(mutex_);
    return peak_;
  }

 private:
  // The tightest fit, and of those the last freed, which is likeliest to be in cache.
  Block take_kept(int64_t bytes) {
    auto best = kept_.end();
    for (auto block = kept_.begin(); block != kept_.end(); ++block) {
      const bool fits = block->bytes >= bytes && block->bytes <= bytes + bytes / 2;
      if (fits && (best == kept_.end() || block->bytes <= best->bytes)) best = block;
    }
    if (best == kept_.end()) return {};
    const Block block = *best;
    kept_.erase(best);
    kept_bytes_ -= block.bytes;
    return block;
  }

  Block take_new(int64_t bytes) {
    keep_at_most(std::max<int64_t>(peak_ - in_use_ - bytes, 0) + spare_bytes_);
    std::byte* start = allocator_->allocate(bytes);
    if (start == nullptr) {
      keep_at_most(0);
      start = allocator_->allocate(bytes);
    }
    if (start == nullptr) {
      const bool gpu = allocator_->device() == Device::cuda;
      const std::string cause = fmt::format(
          "out of {} memory: asked for {} with {} in use and {} free", gpu ? "GPU" : "host",
          format_bytes(bytes), format_bytes(in_use_), format_bytes(allocator_->available()));
      if (gpu) throw GpuMemoryError(cause);
      throw Error(cause);
    }
    return {start, bytes};
  }

  void keep_at_most(int64_t bytes) {
    auto oldest = kept_.begin();
    for (; kept_bytes_ > bytes; ++oldest) {
      allocator_->release(oldest->start);
      kept_bytes_ -= oldest->bytes;
    }
    kept_.erase(kept_.begin(), oldest);
  }

  std::unique_ptr<Allocator> allocator_;
  std::mutex mutex_;
  std::vector<Block> kept_;
  int64_t kept_bytes_ = 0;
  int64_t in_use_ = 0;
  int64_t peak_ = 0;
  int64_t spare_bytes_ = int64_t{48} << 20;
  bool closed_ = false;
};

Memory::Memory(std::unique_ptr<Allocator> allocator) {
  const auto pool = std::make_shared<Pool>(std::move(allocator));
  pool_ = {pool.get(), [pool](Pool*) { pool->close(); }};
}

Device Memory::device() const {
  return pool_->allocator().device();
}

Tensor Memory::empty(const Shape& shape, DType type) {
  const Pool::Block block = pool_->take(std::max<int64_t>(element_count(shape), 1) * size_of(type));
  const auto give_back = [pool = pool_->shared_from_this(), block](std::byte*) {
    pool->give_back(block);
  };
  return {shape, type, device(), {block.start, give_back}};
}

Tensor Memory::zeros(const Shape& shape, DType type) {
  Tensor tensor = empty(shape, type);
  clear(tensor);
  return tensor;
}

void Memory::clear(const Tensor& tensor) {
  pool_->allocator().clear(tensor.data<std::byte>(), tensor.bytes());
}

void Memory::copy(const Tensor& source, const Tensor& target) {
  if (source.type() != target.type() || source.size() != target.size()) {
    throw Error(fmt::format("cannot copy {} into {}: sizes and types must agree",
                            to_string(source.shape()), to_string(target.shape())));
  }
  pool_->allocator().copy(source.data<std::byte>(), target.data<std::byte>(), source.bytes());
}

Tensor Memory::clone(const Tensor& tensor) {
  Tensor result = empty(tensor.shape(), tensor.type());
  copy(tensor, result);
  return result;
}

Tensor Memory::to_device(const Tensor& tensor) {
  return !tensor || tensor.device() == device() ? tensor : clone(tensor);
}

Tensor Memory::to_host(const Tensor& tensor) {
  if (tensor.device() == Device::cpu) return tensor;
  Tensor result = Tensor::zeros(tensor.shape(), tensor.type());
  copy(tensor, result);
  return result;
}

int64_t Memory::available() const {
  return pool_->available();
}

int64_t Memory::peak() const {
  return pool_->peak();
}

void Memory::keep_spare(int64_t bytes) {
  pool_->keep_spare(bytes);
}

void Memory::trim() {
  pool_->trim();
}

}  // namespace contactnet
