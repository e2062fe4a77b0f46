#include <contactnet/models/inference/target.hpp>

#include <fmt/format.h>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/profile.hpp>

namespace contactnet {
namespace fs = std::filesystem;

std::vector<fs::path> TargetFiles::paths() const {
  std::vector<fs::path> all{msa, pssm, ss, acc};
  all.insert(all.end(), contacts.begin(), contacts.end());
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
  Target target{read_alignment(files.msa, options.alignment)};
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
  return fmt::format("{} residues, depth {}, Neff {:.1f}", length, *depth, *neff);
}

std::string RunSummary::caution() const {
  return depth && neff ? shallowness_warning(*depth, *neff) : "";
}

}  // namespace contactnet
