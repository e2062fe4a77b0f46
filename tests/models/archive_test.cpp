#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <future>

#include <contactnet/core/archive.hpp>
#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/random.hpp>
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr ArchiveFormat sample_format{"sample", 2};

Tensor noise(const Shape& shape, DType type) {
  Tensor tensor = Tensor::zeros(shape, type);
  Random random{tensor.bytes()};
  std::generate_n(static_cast<uint8_t*>(tensor.data<void>()), tensor.bytes(),
                  [&] { return random.integer(0, 255); });
  return tensor;
}

bool same(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && a.type() == b.type() &&
         std::equal(a.data<char>(), a.data<char>() + a.bytes(), b.data<char>());
}

bool same(const ArchiveContents& a, const ArchiveContents& b) {
  return a.texts == b.texts &&
         std::ranges::equal(a.tensors, b.tensors, [](const auto& x, const auto& y) {
           return x.first == y.first && same(x.second, y.second);
         });
}

ArchiveContents sample() {
  return {{{"empty", ""}, {"odd", std::string("a\0\xff\n", 4)}},
          {{"single", noise({3, 5}, DType::float32)},
           {"half", noise({2100}, DType::float16)},
           {"brain", noise({2, 1, 3}, DType::bfloat16)},
           {"bytes", noise({7}, DType::uint8)},
           {"scalar", noise({}, DType::float32)},
           {"none", noise({0, 4}, DType::float32)}}};
}

}  // namespace

TEST_CASE("an archive gives back its texts and tensors, from several threads") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "a.h5";
  const auto round_trip = [&] {
    write_archive(path, sample_format, sample());
    return same(Archive(path, sample_format).contents(), sample());
  };
  std::vector<std::future<bool>> results(4);
  for (auto& result : results) result = std::async(std::launch::async, round_trip);
  for (auto& result : results) CHECK(result.get());
  CHECK_THROWS_WITH(Archive(path, sample_format).tensor("odd"), ContainsSubstring("is missing"));
}

TEST_CASE("ranges of rows equal slices of the whole tensor") {
  const test::ScratchFolder folder;
  const Tensor whole = noise({900, 441}, DType::float16);
  write_archive(folder.path() / "a.h5", sample_format, {.tensors = {{"x", whole}}});
  const Archive archive(folder.path() / "a.h5", sample_format);
  const std::vector<RowRange> ranges{{899, 1}, {0, 3}, {17, 0}, {101, 700}};
  const Tensor rows = archive.rows("x", ranges);
  REQUIRE(rows.shape() == Shape{704, 441});
  CHECK(same(rows.slice(0, 1), whole.slice(899, 1)));
  CHECK(same(rows.slice(1, 3), whole.slice(0, 3)));
  CHECK(same(rows.slice(4, 700), whole.slice(101, 700)));
  CHECK_THROWS_AS(archive.rows("x", std::vector<RowRange>{{899, 2}}), InputError);
}

TEST_CASE("an archive of another kind or a newer version is refused") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "a.h5";
  write_archive(path, sample_format, {});
  CHECK_NOTHROW(Archive(path, {"sample", 3}));
  CHECK_THROWS_WITH(Archive(path, {"sample", 1}), ContainsSubstring("version 2 is newer"));
  CHECK_THROWS_WITH(Archive(path, {"cache", 2}), ContainsSubstring("not a cache file"));
  CHECK_THROWS_WITH(Archive(folder.path() / "b.h5", sample_format), ContainsSubstring("No such"));
}

TEST_CASE("no damage to an archive changes what is read") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "a.h5";
  const ArchiveContents contents = sample();
  write_archive(path, sample_format, contents);
  const std::string bytes = read_file(path);
  Random random{1};
  int refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string damaged = bytes;
    const int64_t position = random.integer(0, std::ssize(bytes) - 1);
    if (trial % 10 == 0) {
      damaged.resize(position);
    } else {
      damaged[position] ^= static_cast<char>(1 << random.integer(0, 7));
    }
    try {
      const auto read = Archive(folder.write("b.h5", damaged), sample_format).contents();
      CHECK(same(read, contents));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 75);
}

TEST_CASE("a full disk is named as the cause") {
  CHECK_THROWS_WITH(write_archive("/dev/full", sample_format, sample()),
                    ContainsSubstring("No space left"));
}

}  // namespace contactnet
