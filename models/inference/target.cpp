#include <contactnet/models/inference/target.hpp>

#include <fmt/format.h>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;

namespace {

Alignment read_query(const TargetFiles& files, const ReadOptions& options) {
  if (!files.msa.empty()) return read_alignment(files.msa, options.alignment);
  if (!files.sequence.empty()) return read_sequence(files.sequence, options.alignment);
  if (files.contacts.empty()) throw InputError("there is no alignment, sequence or structure");
  return read_structure_sequence(files.contacts[0], options.maps.chain, options.alignment.observer);
}

}  // namespace

std::vector<fs::path> TargetFiles::paths() const {
  std::vector<fs::path> all{msa, pssm, ss, acc};
  all.insert(all.end(), contacts.begin(), contacts.end());
  std::error_code not_a_name;
  if (fs::exists(sequence, not_a_name)) all.emplace_back(sequence);
  std::erase(all, fs::path());
  return all;
}

std::vector<ContactMap> read_maps(const std::vector<fs::path>& files, const Query& query,
                                  MapOptions options, const Observer& observer) {
  options.query = query;
  options.observer = observer;
  std::vector<ContactMap> maps;
  for (const fs::path& file : files) {
    maps.push_back(read_contact_map(file, options));
    if (top_contacts(maps.back(), 1).empty()) {
      throw InputError(file.string(),
                       fmt::format("no pair is {} or more residues apart", min_separation));
    }
  }
  return maps;
}

Target read_target(const TargetFiles& files, ReadOptions options, const Observer& observer) {
  options.alignment.observer = observer;
  Target target{read_query(files, options)};
  if (options.language_model.empty() && files.msa.empty()) options.language_model = "esm2";
  if (options.language_model != "none") target.language_model = options.language_model;
  const Query query = query_of(target.alignment);
  target.maps = read_maps(files.contacts, query, options.maps, observer);
  const auto profile = [&](const fs::path& file, ProfileKind kind) {
    return file.empty() ? Tensor() : read_profile(file, kind, query);
  };
  target.pssm = profile(files.pssm, ProfileKind::pssm);
  target.ss = profile(files.ss, ProfileKind::secondary_structure);
  target.acc = profile(files.acc, ProfileKind::accessibility);
  return target;
}

std::string RunSummary::evidence() const {
  if (!depth || !neff) return fmt::format("{} residues", length);
  return fmt::format("{} residues, depth {}, Neff {:.1f}{}", length, *depth, *neff,
                     language_model.empty() ? "" : ", with " + printable(language_model));
}

std::string RunSummary::caution() const {
  return depth && neff && language_model.empty() ? shallowness_warning(*depth, *neff) : "";
}

}  // namespace contactnet
