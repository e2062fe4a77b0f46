#include <catch2/catch_test_macros.hpp>
#include <vector>

#include <contactnet/core/error.hpp>
#include <contactnet/core/memory.hpp>
#include <contactnet/core/tensor.hpp>

namespace contactnet {

TEST_CASE("a tensor is read only as its own type, and viewed only within its bytes") {
  for (const DType type : all_dtypes) {
    const Tensor tensor = Tensor::zeros({4}, type);
    CHECK(dtype_named(to_string(type)) == type);
    if (type != DType::float32) CHECK_THROWS_AS(tensor.data(), Error);
    if (type != DType::int32 && type != DType::uint8)
      CHECK_THROWS_AS(tensor.data<int32_t>(), Error);
    CHECK(tensor.view(1, {{3}, DType::int8}).data<char>() == tensor.data<char>() + 1);
    CHECK_THROWS_AS(tensor.view(1, tensor.spec()), Error);
  }
  CHECK(Tensor().data<int8_t>() == nullptr);
}

TEST_CASE("views share a tensor's storage and stay inside it") {
  const Tensor tensor = Tensor::from({3, 2}, std::vector<float>{1, 2, 3, 4, 5, 6});
  tensor.slice(1, 2).reshaped({4}).values()[3] = 9;
  CHECK(tensor.values()[5] == 9);
  CHECK(tensor.dim(-1) == 2);
  CHECK_THROWS_AS(tensor.slice(2, 2), Error);
  CHECK_THROWS_AS(tensor.reshaped({5}), Error);
  CHECK_THROWS_AS(tensor.dim(2), Error);
}

TEST_CASE("sizes are 64-bit, and overflow is refused") {
  CHECK(element_count({2500, 2500, 441}) == 2'756'250'000);
  CHECK_THROWS_AS(element_count({int64_t{1} << 40, int64_t{1} << 40}), Error);
  CHECK_THROWS_AS(element_count({-1}), Error);
}

TEST_CASE("memory reuses freed blocks, and its tensors may outlive it") {
  Tensor survivor;
  {
    Memory memory(make_host_allocator());
    const float* first = memory.empty({1000}).data();
    CHECK(memory.empty({900}).data() == first);
    survivor = memory.zeros({1000});
    CHECK(memory.peak() == 4000);
  }
  CHECK(survivor.values()[999] == 0);
}

TEST_CASE("a tensor that outlives its memory holds only its own block") {
  struct Counting final : Allocator {
    explicit Counting(int& count) : blocks(count) {}
    Device device() const override { return Device::cpu; }
    std::byte* allocate(int64_t bytes) override {
      ++blocks;
      return host->allocate(bytes);
    }
    void release(std::byte* block) override {
      --blocks;
      host->release(block);
    }
    void copy(const std::byte*, std::byte*, int64_t) override {}
    void clear(std::byte*, int64_t) override {}
    int64_t available() const override { return host->available(); }

    int& blocks;
    std::unique_ptr<Allocator> host = make_host_allocator();
  };
  int blocks = 0;
  std::vector<Tensor> survivors;
  {
    Memory memory(std::make_unique<Counting>(blocks));
    survivors = {memory.empty({10}), memory.empty({10})};
    memory.empty({1000});
    CHECK(blocks == 3);
  }
  CHECK(blocks == 2);
  survivors.pop_back();
  CHECK(blocks == 1);
}

}  // namespace contactnet
