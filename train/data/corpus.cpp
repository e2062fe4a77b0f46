#include <contactnet/train/data/corpus.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include <contactnet/core/fingerprint.hpp>
#include <contactnet/core/random.hpp>
#include <contactnet/data/profile.hpp>

namespace contactnet {
namespace {

template <typename Values>
std::string_view bytes_of(const Values& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string fingerprint_of(const Alignment& alignment) {
  return Fingerprint()
      .add(alignment.query)
      .add(bytes_of(alignment.states))
      .add(bytes_of(alignment.chains.lengths()))
      .text();
}

Alignment read_rows(const Chain& chain) {
  Alignment alignment = alignment_of(chain.files);
  if (alignment.depth() <= chain.depth) return alignment;
  std::vector<uint8_t> states;
  for (int64_t row = 0; row < chain.depth; ++row) {
    const std::span<const uint8_t> taken = alignment.row(row * alignment.depth() / chain.depth);
    states.insert(states.end(), taken.begin(), taken.end());
  }
  alignment.states = std::move(states);
  return alignment;
}

Chain load_chain(const ManifestRow& row, const Observer& observer) {
  const Alignment alignment = alignment_of(row, {.observer = observer});
  const Query query = query_of(alignment);
  Chain chain{.files = row,
              .fingerprint = fingerprint_of(alignment),
              .length = alignment.length(),
              .depth = alignment.depth(),
              .native = read_native(row.native, query, {row.chain, observer})};
  for (const std::filesystem::path& map : row.contacts) {
    chain.maps.push_back(read_contact_map(map, {.query = query, .observer = observer}));
  }
  if (!row.ss_labels.empty()) {
    chain.secondary_structure =
        read_profile(row.ss_labels, ProfileKind::secondary_structure, query);
  }
  if (!row.acc_labels.empty()) {
    chain.accessibility = read_profile(row.acc_labels, ProfileKind::accessibility, query);
  }
  return chain;
}

}  // namespace

std::vector<Chain> load_chains(const std::vector<std::filesystem::path>& manifests,
                               const Observer& observer) {
  std::vector<ManifestRow> rows;
  for (const std::filesystem::path& manifest : manifests)
    std::ranges::move(read_manifest(manifest, {"msa", "native"}), std::back_inserter(rows));
  // Notes on how each file was read would bury the run's own.
  const Observer warnings{.on_message = [&](Severity severity, std::string_view message) {
    if (severity == Severity::warning) observer.warn(message);
  }};
  std::vector<Chain> chains;
  for (const ManifestRow& row : rows) {
    chains.push_back(load_chain(row, warnings));
    observer.report({"reading chains", std::ssize(chains), std::ssize(rows)});
  }
  return chains;
}

void add_thinned_copies(std::vector<Chain>& chains, float share, int most_rows, int64_t seed) {
  Random random{seed};
  for (size_t index = 0, count = chains.size(); index < count; ++index) {
    if (!random.chance(share) || chains[index].depth == 1) continue;
    Chain copy = chains[index];
    copy.depth = std::min(copy.depth, static_cast<int64_t>(std::pow(
                                          static_cast<float>(most_rows + 1), random.uniform())));
    copy.original = index;
    copy.fingerprint = fingerprint_of(read_rows(copy));
    chains.push_back(std::move(copy));
  }
}

Alignment reread_alignment(const Chain& chain) {
  Alignment alignment = read_rows(chain);
  if (fingerprint_of(alignment) != chain.fingerprint) {
    throw InputError(chain.files.msa.string(), "the alignment changed during the run");
  }
  return alignment;
}

NativeContacts select_truth(const NativeContacts& native, const Residues& residues,
                            const ChainLayout& chains) {
  NativeContacts selected{.length = std::ssize(residues), .chains = chains};
  for (const int64_t i : residues) {
    for (const int64_t j : residues) {
      selected.labels.push_back(native.label(i, j));
      if (!native.distances.empty())
        selected.distances.push_back(native.distances[i * native.length + j]);
    }
  }
  return selected;
}

std::string fingerprint_of(const NativeContacts& native) {
  return Fingerprint().add(bytes_of(native.labels)).add(bytes_of(native.distances)).text();
}

std::string fingerprint_of(const std::vector<Chain>& chains) {
  Fingerprint fingerprint;
  for (const Chain& chain : chains) {
    fingerprint.add(chain.fingerprint).add(bytes_of(chain.native.labels));
    for (const ContactMap& map : chain.maps) fingerprint.add(bytes_of(map.contacts));
  }
  return fingerprint.text();
}

}  // namespace contactnet
