#include <contactnet/data/formats/npy_stream.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include <contactnet/core/error.hpp>
#include <contactnet/core/resources.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int64_t chunk_items = 1 << 14;

template <typename T>
void convert(const char* bytes, std::span<float> values) {
  for (float& value : values) {
    T item;
    std::memcpy(&item, bytes, sizeof(T));
    value = hwy::ConvertScalarTo<float>(item);
    bytes += sizeof(T);
  }
}

constexpr std::pair<std::string_view, void (*)(const char*, std::span<float>)> converters[] = {
    {"f2", convert<hwy::float16_t>}, {"f4", convert<float>},    {"f8", convert<double>},
    {"b1", convert<uint8_t>},        {"u1", convert<uint8_t>},  {"u2", convert<uint16_t>},
    {"u4", convert<uint32_t>},       {"u8", convert<uint64_t>}, {"i1", convert<int8_t>},
    {"i2", convert<int16_t>},        {"i4", convert<int32_t>},  {"i8", convert<int64_t>}};

/// What follows a key in the header's Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trimmed(header.substr(colon + 1));
}

/// Row-major offsets in the order of a column-major array's elements.
class FortranWalk {
 public:
  explicit FortranWalk(const Shape& shape)
      : shape_(shape), index_(shape.size()), strides_(shape.size(), 1) {
    for (int64_t axis = std::ssize(shape) - 1; axis > 0; --axis) {
      strides_[axis - 1] = strides_[axis] * shape[axis];
    }
  }

  int64_t next() {
    const int64_t current = offset_;
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      offset_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) break;
      offset_ -= strides_[axis] * std::exchange(index_[axis], 0);
    }
    return current;
  }

 private:
  const Shape& shape_;
  Shape index_;
  Shape strides_;
  int64_t offset_ = 0;
};

}  // namespace

NpyStream::NpyStream(ByteSource source, std::string name)
    : source_(std::move(source)), name_(std::move(name)) {
  std::array<char, npy_signature.size() + 2> start{};
  source_(start.data(), start.size());
  if (!std::string_view(start.data(), start.size()).starts_with(npy_signature)) {
    fail("this is not a NumPy .npy file");
  }
  const int version = static_cast<uint8_t>(start[npy_signature.size()]);
  if (version < 1 || version > 3) fail(fmt::format("unknown .npy version {}", version));
  uint32_t header_bytes = 0;
  read_exactly(reinterpret_cast<char*>(&header_bytes), version == 1 ? 2 : 4);
  if (header_bytes > UINT16_MAX) fail("the .npy header is damaged");
  std::string header(header_bytes, ' ');
  read_exactly(header.data(), header.size());
  parse_header(header);
}

void NpyStream::parse_header(std::string_view header) {
  // Such as {'descr': '<f4', 'fortran_order': False, 'shape': (441, 40, 40), }
  const std::string_view type = after_key(header, "descr");
  const std::string_view extents = after_key(header, "shape");
  if (type.size() < 5 || !extents.starts_with('(') || !contains(extents, ")")) {
    fail("the .npy header is damaged");
  }
  const auto converter = std::ranges::find_if(
      converters, [&](const auto& entry) { return entry.first == type.substr(2, 2); });
  if (converter == std::end(converters) || type[4] != type[0]) {
    fail("the array holds pickled objects, text or records; save plain numbers with numpy.save");
  }
  convert_ = converter->second;
  item_bytes_ = type[3] - '0';
  big_endian_ = type[1] == '>';
  fortran_order_ = after_key(header, "fortran_order").starts_with("True");

  double bytes = sizeof(float);
  for (std::string& cell : split_cells(extents.substr(1, extents.find(')') - 1), ',')) {
    if (cell.ends_with('L')) cell.pop_back();  // Python 2's long integers
    if (cell.empty()) continue;
    shape_.push_back(parse_integer(cell).value_or(-1));
    if (shape_.back() <= 0) fail("the array is empty, or its header is damaged");
    bytes *= shape_.back();
    if (bytes > 0x1p56) fail("the .npy header is damaged");
  }
}

Tensor NpyStream::read_values() {
  const int64_t count = element_count(shape_);
  const int64_t bytes = count * size_of(DType::float32);
  if (count > chunk_items && bytes > available_host_memory()) {
    fail(fmt::format("an array of shape {} needs {} of memory, and {} is free", to_string(shape_),
                     format_bytes(bytes), format_bytes(available_host_memory())));
  }
  Tensor tensor = Tensor::zeros(shape_);
  const std::span<float> values = tensor.values();
  FortranWalk walk(shape_);
  std::vector<float> unordered;
  for (int64_t done = 0; done < count; done += chunk_items) {
    const int64_t items = std::min(chunk_items, count - done);
    if (fortran_order_) {
      unordered.resize(items);
      read_floats(unordered);
      for (const float value : unordered) values[walk.next()] = value;
    } else {
      read_floats(values.subspan(done, items));
    }
  }
  // A compressed source verifies its checksum on reaching its end.
  char beyond = 0;
  source_(&beyond, 1);
  return tensor;
}

void NpyStream::read_floats(std::span<float> values) {
  if (convert_ == convert<float> && !big_endian_) {
    return read_exactly(reinterpret_cast<char*>(values.data()), values.size_bytes());
  }
  std::vector<char> bytes(values.size() * item_bytes_);
  read_exactly(bytes.data(), bytes.size());
  for (auto item = bytes.begin(); big_endian_ && item != bytes.end(); item += item_bytes_) {
    std::reverse(item, item + item_bytes_);
  }
  convert_(bytes.data(), values);
}

void NpyStream::read_exactly(char* target, size_t count) {
  if (source_(target, count) != count) fail("the array is cut off");
}

void NpyStream::fail(const std::string& cause) const {
  throw InputError(name_, cause);
}

std::string npy_header(const Tensor& tensor) {
  const std::string_view type = tensor.type() == DType::float32   ? "<f4"
                                : tensor.type() == DType::float16 ? "<f2"
                                                                  : "|u1";
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                  fmt::join(tensor.shape(), ", "), tensor.shape().size() == 1 ? "," : "");
  // Spaces and a newline bring the values to a multiple of 64 bytes.
  constexpr size_t preamble = npy_signature.size() + 4;
  dictionary.append(63 - (preamble + dictionary.size()) % 64, ' ');
  dictionary += '\n';
  const std::string version_and_size = {1, 0, static_cast<char>(dictionary.size() % 256),
                                        static_cast<char>(dictionary.size() / 256)};
  return std::string(npy_signature) + version_and_size + dictionary;
}

}  // namespace contactnet
