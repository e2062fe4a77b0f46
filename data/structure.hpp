#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

/// In angstroms.
using Point = std::array<float, 3>;

float distance(const Point& a, const Point& b);

/// Bonded C-alpha atoms are 3.8 angstroms apart.
inline constexpr float longest_bond = 4.3F;

/// An amino acid that has coordinates.
struct Residue {
  /// A modified residue has its parent's letter, an unknown one X.
  char letter = 'X';
  /// The author's number and insertion code, which is a space if there is none.
  int number = 0;
  char insertion = ' ';
  Point alpha{};
  /// C-alpha stands in for glycine, and where C-beta is missing.
  Point beta{};
  bool beta_missing = false;
  /// Of the C-alpha atom.
  float b_factor = 0;

  /// Such as "184A".
  std::string label() const;
};

struct StructureChain {
  /// The author's, which may be empty. Later chains of the same id get #2, #3 and so on.
  std::string id;
  /// In the order of the file.
  std::vector<Residue> residues;
  /// With the residues that have no coordinates; empty if the file does not give it.
  std::string full_sequence;

  std::string sequence() const;
};

/// The protein chains of a file's first model, in their first conformation.
struct Structure {
  std::string format;
  int64_t models = 0;
  /// At least one.
  std::vector<StructureChain> chains;
};

/// Reads PDB or mmCIF. `name` stands for the file in messages. Throws InputError.
Structure parse_structure(std::string_view bytes, const std::string& name);

}  // namespace contactnet
