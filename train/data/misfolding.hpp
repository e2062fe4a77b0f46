#pragma once

// Structures that are right, partly right or wrong in the ways that predicted models are. Their
// pieces keep real local geometry, so that a network must judge the fold and not its finish.

#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {

enum class Flaw {
  /// Only the small shifts by which a good model differs from a crystal structure.
  none,
  /// A few stretches are packed elsewhere.
  moved,
  /// A stretch does not pack at all.
  unfolded,
  /// Every piece is packed anew.
  refolded,
  /// The sequence is out of register with the fold, in part or throughout.
  threaded,
  /// Another protein's fold.
  foreign
};

/// A complete map with distances. `native` must have distances, and the result lacks the residues
/// that it lacks. `donor` lends foreign pieces. Moved pieces are drawn to the pairs that `likely`,
/// [L, L] probabilities or absent, favours, as a predictor that had only that to go on would do.
ContactMap misfold(const NativeContacts& native, const NativeContacts& donor, const Tensor& likely,
                   Flaw flaw, Random& random);

/// The true contacts as a complete map, with distances if they are known.
ContactMap map_of(const NativeContacts& native);
/// The truth if a misfolded copy of `native` were the real structure.
NativeContacts native_of(const ContactMap& copy, NativeContacts native);

}  // namespace contactnet
