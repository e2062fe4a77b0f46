#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include <contactnet/data/formats/map_readers.hpp>
#include <contactnet/data/formats/npy_stream.hpp>
#include <contactnet/data/formats/value_order.hpp>

namespace contactnet {
namespace {

/// How a predictor bins distances. Those from `first` to before `end` lie under 8 angstroms.
struct DistogramLayout {
  std::string_view format;
  int64_t bins = 0;
  int64_t first = 0;
  int64_t end = 0;
};

// Bin 0 is beyond 20 angstroms; the others are half an angstrom wide, from 2.
constexpr DistogramLayout trrosetta{"trRosetta distogram", 37, 1, 13};
// The same bins, with the far one last.
constexpr DistogramLayout rosettafold{"RoseTTAFold distogram", 37, 0, 12};
// The last edge under 8 angstroms is 7.9375.
constexpr DistogramLayout alphafold{"AlphaFold 2 distogram", 64, 0, 19};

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

/// Turns logits into probabilities.
void normalise(std::span<float> values, int64_t bins) {
  const int64_t pairs = std::ssize(values) / bins;
  int64_t distributions = 0;
  for (int64_t pair = 0; pair < pairs; ++pair)
    distributions += is_distribution(values.subspan(pair * bins, bins));
  if (2 * distributions >= pairs) return;
  for (int64_t pair = 0; pair < pairs; ++pair) apply_softmax(values.subspan(pair * bins, bins));
}

/// No pair is under 2.5 angstroms, so the end bin that holds more is the far one.
const DistogramLayout& layout_of(const Tensor& distogram) {
  if (distogram.dim(2) == alphafold.bins) return alphafold;
  const int64_t length = distogram.dim(0);
  double first = 0;
  double last = 0;
  double before_last = 0;
  for (int64_t pair = 0; pair < length * length; ++pair) {
    if (pair / length == pair % length) continue;
    const std::span<const float> bins =
        distogram.values().subspan(pair * trrosetta.bins, trrosetta.bins);
    first += bins.front();
    last += bins.back();
    before_last += bins[bins.size() - 2];
  }
  return last > first && last > before_last ? rosettafold : trrosetta;
}

ContactMap map_from_distogram(const Tensor& distogram, const FileObserver& observer) {
  normalise(distogram.values(), distogram.dim(2));
  const DistogramLayout& layout = layout_of(distogram);
  const Tensor matrix = Tensor::zeros({distogram.dim(0), distogram.dim(1)});
  for (int64_t pair = 0; pair < matrix.size(); ++pair) {
    const float* const bins = distogram.data() + pair * layout.bins;
    matrix.data()[pair] = std::accumulate(bins + layout.first, bins + layout.end, 0.0);
  }
  return map_from_square(matrix, std::string(layout.format), {}, Values::scores, observer);
}

ContactMap read_array(NpyStream stream, const std::string& name, Values values,
                      const FileObserver& observer) {
  Shape shape = stream.shape();
  std::erase(shape, 1);
  const bool is_square = shape.size() >= 2 && shape[0] == shape[1];
  if (is_square && shape.size() == 2) {
    return map_from_square(stream.read_values().reshaped(shape), "NumPy matrix", {name}, values,
                           observer);
  }
  if (is_square && shape.size() == 3 &&
      (shape[2] == trrosetta.bins || shape[2] == alphafold.bins)) {
    refuse_errors(name, observer);
    return map_from_distogram(stream.read_values().reshaped(shape), observer);
  }
  observer.fail(
      fmt::format("an array of shape {} is not a map, which is [L, L], [L, L, 37] from "
                  "trRosetta or RoseTTAFold, or [L, L, 64] from AlphaFold 2",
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
      "distogram, logits, contact_probs or contacts; save a spreadsheet as CSV, and a PyTorch "
      "tensor with numpy.save");
}

}  // namespace

ContactMap read_npz_map(std::string_view bytes, const MapOptions& options,
                        const FileObserver& observer) {
  const Archive archive = open_archive(bytes, observer);
  const zip_int64_t index = find_map_entry(archive.get(), observer);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
      zip_fopen_index(archive.get(), index, 0), zip_fclose);
  if (!entry) observer.fail(fmt::format("cannot unpack it: {}", zip_strerror(archive.get())));
  const auto read = [&](char* target, size_t count) -> size_t {
    const zip_int64_t got = zip_fread(entry.get(), target, count);
    if (got < 0) observer.fail(fmt::format("cannot unpack it: {}", zip_file_strerror(entry.get())));
    return got;
  };
  const char* const name = zip_get_name(archive.get(), index, 0);
  return read_array({read, observer.name},
                    name == nullptr ? "" : std::filesystem::path(name).stem(), options.values,
                    observer);
}

ContactMap read_npy_map(std::string_view bytes, const MapOptions& options,
                        const FileObserver& observer) {
  const auto read = [&](char* target, size_t count) {
    const size_t got = bytes.copy(target, count);
    bytes.remove_prefix(got);
    return got;
  };
  return read_array({read, observer.name}, "", options.values, observer);
}

}  // namespace contactnet
