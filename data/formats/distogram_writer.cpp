#include <fmt/format.h>
#include <zip.h>

#include <string>

#include <contactnet/core/files.hpp>
#include <contactnet/data/formats/npy_stream.hpp>
#include <contactnet/data/map_output.hpp>

namespace contactnet {
namespace {

/// An array in an archive, which reads it only on closing.
struct Entry {
  const char* name = nullptr;
  Tensor values;
  std::string header = npy_header(values);
};

Tensor all_in_first_bin(int64_t length, int64_t bins) {
  Tensor values = Tensor::zeros({length, length, bins}, DType::uint8);
  for (int64_t pair = 0; pair < length * length; ++pair) values.data<uint8_t>()[pair * bins] = 1;
  return values;
}

bool add_entry(zip_t* archive, Entry& entry) {
  const zip_buffer_fragment_t pieces[] = {
      {reinterpret_cast<zip_uint8_t*>(entry.header.data()), entry.header.size()},
      {static_cast<zip_uint8_t*>(entry.values.data<void>()),
       static_cast<zip_uint64_t>(entry.values.bytes())}};
  zip_source_t* const source = zip_source_buffer_fragment(archive, pieces, 2, 0);
  const zip_int64_t index = source == nullptr ? -1 : zip_file_add(archive, entry.name, source, 0);
  if (index < 0) {
    zip_source_free(source);
    return false;
  }
  // Probabilities hardly shrink. A fixed date makes equal results equal files.
  const bool shrinks = entry.values.type() == DType::uint8;
  constexpr zip_uint16_t first_of_january_1980 = 0x21;
  return zip_set_file_compression(archive, index, shrinks ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                  shrinks ? 1 : 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, first_of_january_1980, 0) == 0;
}

}  // namespace

void write_distogram(const Tensor& distogram, const std::filesystem::path& path) {
  const int64_t length = distogram.shape().empty() ? 0 : distogram.dim(0);
  if (distogram.shape() != Shape{length, length, distogram_bins} ||
      distogram.device() != Device::cpu || distogram.type() != DType::float32) {
    throw Error("a distogram must be float32 on the host, of shape [L, L, 37]");
  }
  Entry entries[] = {{"dist.npy", distogram},
                     {"omega.npy", all_in_first_bin(length, 25)},
                     {"theta.npy", all_in_first_bin(length, 25)},
                     {"phi.npy", all_in_first_bin(length, 13)}};
  replace_file(path, [&](const std::filesystem::path& temporary) {
    zip_t* const archive = zip_open(temporary.c_str(), ZIP_CREATE | ZIP_EXCL, nullptr);
    if (archive == nullptr) throw Error(path.string() + ": cannot write");
    bool added = true;
    for (Entry& entry : entries) added = added && add_entry(archive, entry);
    if (added && zip_close(archive) == 0) return;
    const std::string cause = zip_strerror(archive);
    zip_discard(archive);
    throw Error(fmt::format("{}: cannot write: {}", path.string(), cause));
  });
}

}  // namespace contactnet
