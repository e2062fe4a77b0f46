#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include <contactnet/data/formats/contact_matrix.hpp>
#include <contactnet/data/formats/npy_stream.hpp>

namespace contactnet {
namespace {

/// How a predictor bins distances. Those from `first` to before `end` lie under 8 angstroms.
struct DistogramLayout {
  std::string_view format;
  int64_t bins = 0;
  int64_t first = 0;
  int64_t end = 0;
};

constexpr DistogramLayout distogram_layouts[] = {
    // Bin 0 is beyond 20 angstroms; the others are half an angstrom wide, from 2.
    {"trRosetta distogram", 37, 1, 13},
    // The last edge under 8 angstroms is 7.9375.
    {"AlphaFold 2 distogram", 64, 0, 19}};

bool is_distribution(std::span<const float> bins) {
  return std::ranges::min(bins) >= 0 &&
         std::abs(std::accumulate(bins.begin(), bins.end(), 0.0) - 1) < 0.05;
}

void apply_softmax(std::span<float> bins) {
  const float top = std::ranges::max(bins);
  float sum = 0;
  for (float& bin : bins) sum += bin = std::exp(bin - top);
  for (float& bin : bins) bin /= sum;
}

Tensor contact_probabilities(const Tensor& distogram, const DistogramLayout& layout) {
  const Tensor matrix = Tensor::zeros({distogram.dim(0), distogram.dim(1)});
  const auto bins_of = [&](int64_t pair) {
    return distogram.values().subspan(pair * layout.bins, layout.bins);
  };
  int64_t distributions = 0;
  for (int64_t pair = 0; pair < matrix.size(); ++pair)
    distributions += is_distribution(bins_of(pair));
  const bool holds_logits = 2 * distributions < matrix.size();
  for (int64_t pair = 0; pair < matrix.size(); ++pair) {
    const std::span<float> bins = bins_of(pair);
    if (holds_logits) apply_softmax(bins);
    matrix.data()[pair] =
        std::accumulate(bins.begin() + layout.first, bins.begin() + layout.end, 0.0);
  }
  return matrix;
}

ContactMap read_array(NpyStream stream, const FileObserver& observer) {
  Shape shape = stream.shape();
  std::erase(shape, 1);
  const bool is_square = shape.size() >= 2 && shape[0] == shape[1];
  if (is_square && shape.size() == 2) {
    return map_from_square(stream.read_values().reshaped(shape), "NumPy matrix", observer);
  }
  for (const DistogramLayout& layout : distogram_layouts) {
    if (!is_square || shape.size() != 3 || shape[2] != layout.bins) continue;
    return map_from_square(contact_probabilities(stream.read_values().reshaped(shape), layout),
                           std::string(layout.format), observer);
  }
  observer.fail(
      fmt::format("an array of shape {} is not a map, which is [L, L], [L, L, 37] from "
                  "trRosetta or [L, L, 64] from AlphaFold 2",
                  to_string(stream.shape())));
}

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Archive open_archive(std::string_view bytes, const FileObserver& observer) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  observer.fail("the zip archive is damaged or cut off");
}

zip_int64_t find_map_entry(zip_t* archive, const FileObserver& observer) {
  for (const char* name :
       {"dist.npy", "distogram.npy", "logits.npy", "contact_probs.npy", "contacts.npy"}) {
    if (const zip_int64_t index = zip_name_locate(archive, name, 0); index >= 0) return index;
  }
  if (zip_get_num_entries(archive, 0) == 1) return 0;
  observer.fail(
      "this archive is not an .npz file with one array, or with one named dist, "
      "distogram, logits, contact_probs or contacts");
}

ContactMap read_npz(std::string_view bytes, const FileObserver& observer) {
  const Archive archive = open_archive(bytes, observer);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
      zip_fopen_index(archive.get(), find_map_entry(archive.get(), observer), 0), zip_fclose);
  if (!entry) observer.fail(fmt::format("cannot unpack it: {}", zip_strerror(archive.get())));
  const auto read = [&](char* target, size_t count) -> size_t {
    const zip_int64_t got = zip_fread(entry.get(), target, count);
    if (got < 0) observer.fail(fmt::format("cannot unpack it: {}", zip_file_strerror(entry.get())));
    return got;
  };
  return read_array({read, observer.name}, observer);
}

}  // namespace

ContactMap read_numpy_map(std::string_view bytes, const FileObserver& observer) {
  if (!bytes.starts_with(npy_signature)) return read_npz(bytes, observer);
  const auto read = [&](char* target, size_t count) {
    const size_t got = bytes.copy(target, count);
    bytes.remove_prefix(got);
    return got;
  };
  return read_array({read, observer.name}, observer);
}

}  // namespace contactnet
