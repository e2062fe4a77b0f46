#include <contactnet/models/inference/target.hpp>

#include <fmt/format.h>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

ContactMap parse_map(std::string_view bytes, const fs::path& file, const Query& query,
                     MapOptions options, const Observer& observer) {
  options.query = query;
  options.observer = observer;
  ContactMap map = parse_contact_map(bytes, file.string(), options);
  if (top_contacts(map, 1).empty()) {
    throw InputError(file.string(),
                     fmt::format("no pair is {} or more residues apart", min_separation));
  }
  return map;
}

Alignment query_in_map(std::string_view bytes, const std::string& name, const MapOptions& options,
                       const Observer& observer) {
  if (kind_of(bytes, name) == FileKind::structure) {
    return parse_structure_sequence(bytes, name, options.chain, observer);
  }
  const ContactMap map = parse_contact_map(bytes, name, options);
  if (map.sequence.empty() || map.sequence.find('X') != std::string::npos) {
    throw InputError(
        name, "it does not hold its whole sequence; give the query with --msa or --sequence");
  }
  return alignment_of(query_of(map));
}

void require_same_protein(const ContactMap& model, const fs::path& file, const fs::path& first) {
  for (int64_t i = 0; i < std::ssize(model.residues); ++i) {
    if (!conflict(model.residues[i].letter, model.sequence[i])) continue;
    throw InputError(
        file.string(),
        fmt::format("this is a model of another sequence: residue {} is {}, but {} in {}",
                    model.residues[i].label, model.residues[i].letter, model.sequence[i],
                    first.string()));
  }
}

/// The first map gives the query, and is read only once.
Target read_maps_alone(const std::vector<fs::path>& files, const MapOptions& options,
                       const Observer& observer) {
  if (files.empty()) throw InputError("there is no alignment, sequence or structure");
  const std::string first = read_input(files[0]);
  Target target{query_in_map(first, files[0].string(), options, observer)};
  for (const fs::path& file : files) {
    target.maps.push_back(parse_map(target.maps.empty() ? first : read_input(file), file,
                                    query_of(target.alignment), options, observer));
    require_same_protein(target.maps.back(), file, files[0]);
  }
  return target;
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
                                  const MapOptions& options, const Observer& observer) {
  std::vector<ContactMap> maps;
  maps.reserve(files.size());
  for (const fs::path& file : files)
    maps.push_back(parse_map(read_input(file), file, query, options, observer));
  return maps;
}

Target read_target(const TargetFiles& files, ReadOptions options, const Observer& observer) {
  options.alignment.observer = observer;
  Target target;
  if (files.msa.empty() && files.sequence.empty()) {
    target = read_maps_alone(files.contacts, options.maps, observer);
  } else {
    target.alignment = files.msa.empty() ? read_sequence(files.sequence, options.alignment)
                                         : read_alignment(files.msa, options.alignment);
    target.maps = read_maps(files.contacts, query_of(target.alignment), options.maps, observer);
  }
  if (options.language_model.empty() && files.msa.empty()) options.language_model = "esm2";
  if (options.language_model != "none") target.language_model = options.language_model;
  const Query query = query_of(target.alignment);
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
  std::string text = fmt::format("{} residues, depth {}, Neff {:.1f}", length, *depth, *neff);
  if (used) text += fmt::format(" ({:.1f} without {} chance hits)", used->neff, chance_hits());
  return language_model.empty() ? text : text + ", with " + printable(language_model);
}

std::string RunSummary::caution() const {
  if (!depth || !neff || !language_model.empty()) return "";
  if (!used) return shallowness_warning(*depth, *neff);
  const std::string warning = shallowness_warning(used->depth, used->neff);
  return warning.empty() ? "" : fmt::format("without {} chance hits, {}", chance_hits(), warning);
}

}  // namespace contactnet
