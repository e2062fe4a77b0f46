#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <contactnet/core/tensor.hpp>
#include <contactnet/data/query.hpp>

namespace [[gnu::visibility("default")]] contactnet {

enum class ProfileKind {
  /// [L, 20] log-odds in PSI-BLAST's units, in the order of state_letters without the gap.
  pssm,
  /// [L, 3] probabilities of helix, strand and coil. A row of zeros is unknown.
  secondary_structure,
  /// [L, 3] probabilities of buried, medium and exposed. A row of zeros is unknown.
  accessibility
};

std::string_view to_string(ProfileKind kind);

/// Values for each residue of a chain.
struct Profile {
  ProfileKind kind = ProfileKind::pssm;
  /// Empty if the file names no residues.
  std::string sequence;
  Tensor values;
  std::string format;
};

/// Reads a PSI-BLAST, PSIPRED, RaptorX-Property, solv or SCRATCH file, told apart by content.
/// `name` stands for the file in messages. Throws InputError.
Profile parse_profile(std::string_view bytes, const std::string& name);

/// The values in such a file. Throws InputError if it is of another kind or another sequence.
Tensor read_profile(const std::filesystem::path& path, ProfileKind kind, const Query& query);

/// PSI-BLAST's layout for a PSSM, RaptorX-Property's for the others.
std::string format_profile(const Profile& profile);
void write_profile(const Profile& profile, const std::filesystem::path& path);

}  // namespace contactnet
