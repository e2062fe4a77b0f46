#pragma once

#include <string>
#include <string_view>

namespace contactnet::test {

/// PDB records of `letters`, which lie at positions from `first` and are numbered from `number`, in
/// a hairpin of 40 positions: p faces 39 - p, 5 angstroms away.
std::string atoms_of(std::string_view letters, int first, int number, char chain = 'A',
                     char insertion = ' ');

}  // namespace contactnet::test
