#include <contactnet/data/profile.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/core/files.hpp>
#include <contactnet/data/alignment.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

/// PSI-BLAST's percentages and last two columns are not known here, and are written as zeros.
std::string format_pssm(const Profile& profile) {
  std::string text = "\nPosition-specific scoring matrix, in the layout of PSI-BLAST\n         ";
  const auto out = std::back_inserter(text);
  for (int half = 0; half < 2; ++half) {
    for (const char letter : blast_letters) fmt::format_to(out, "{:>4}", letter);
  }
  for (int64_t i = 0; i < profile.values.dim(0); ++i) {
    fmt::format_to(out, "\n{:5} {}  ", i + 1, profile.sequence[i]);
    const std::span<const float> row = profile.values.slice(i, 1).values();
    for (const char letter : blast_letters) {
      fmt::format_to(out, " {:3}", std::lround(row[state_letters.find(letter) - 1]));
    }
    for (size_t k = 0; k < blast_letters.size(); ++k) text += "   0";
    text += "  0.00 0.00";
  }
  return text + '\n';
}

std::string format_states(const Profile& profile, std::string_view states) {
  std::string text = fmt::format("#three-state {}\n#probabilities are in the order of {} {} {}\n\n",
                                 to_string(profile.kind), states[0], states[1], states[2]);
  for (int64_t i = 0; i < profile.values.dim(0); ++i) {
    const std::span<const float> row = profile.values.slice(i, 1).values();
    const auto top = std::ranges::max_element(row);
    text += fmt::format("{:4} {} {}   {:.3f} {:.3f} {:.3f}\n", i + 1, profile.sequence[i],
                        *top > 0 ? states[top - row.begin()] : 'X', row[0], row[1], row[2]);
  }
  return text;
}

}  // namespace

std::string_view to_string(ProfileKind kind) {
  if (kind == ProfileKind::pssm) return "PSSM";
  return kind == ProfileKind::secondary_structure ? "secondary structure" : "solvent accessibility";
}

Tensor read_profile(const std::filesystem::path& path, ProfileKind kind, const Query& query) {
  const Profile profile = parse_profile(read_input(path), path.string());
  if (profile.kind != kind) {
    throw InputError(path.string(),
                     fmt::format("this is a profile of {}, where one of {} is needed",
                                 to_string(profile.kind), to_string(kind)));
  }
  if (const auto difference = first_difference(profile.sequence, profile.values.dim(0), query)) {
    throw InputError(path.string(), "the profile is of another sequence: " + *difference);
  }
  return profile.values;
}

std::string format_profile(const Profile& profile) {
  const int64_t length = profile.values.dim(0);
  const Shape expected = {length, profile.kind == ProfileKind::pssm ? state_count - 1 : 3};
  if (profile.values.shape() != expected) {
    throw Error(fmt::format("this profile's values must have the shape {}", to_string(expected)));
  }
  Profile named = profile;
  named.sequence = without_gap_signs(profile.sequence);
  named.sequence.resize(length, 'X');
  if (profile.kind == ProfileKind::pssm) return format_pssm(named);
  return format_states(named, profile.kind == ProfileKind::secondary_structure ? "HEC" : "BME");
}

void write_profile(const Profile& profile, const std::filesystem::path& path) {
  refuse_other_formats(path, {profile.kind == ProfileKind::pssm            ? ".pssm"
                              : profile.kind == ProfileKind::accessibility ? ".acc"
                                                                           : ".ss3"});
  write_file(path, format_profile(profile));
}

}  // namespace contactnet
