#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <contactnet/data/formats/text.hpp>

namespace contactnet {

/// A row of a list, in the file's own numbers.
struct ListedPair {
  int i = 0;
  int j = 0;
  float score = 0;
  /// The distance, in angstroms, under which the score counts a contact.
  float cutoff = 8;
  int64_t line = 0;
};

/// A contact list before it is numbered along the query.
struct ContactList {
  std::string format;
  /// At least one. Their numbers are not negative.
  std::vector<ListedPair> pairs;
  /// From the header, if it has them.
  std::string sequence;
  int64_t length = 0;
  /// By number, the letters that the rows give, X elsewhere; empty if they give none.
  std::string letters;
};

/// `chain` picks one chain's pairs from a complex. Throws InputError.
ContactList read_contact_list(Text text, const std::string& chain, const FileObserver& observer);

}  // namespace contactnet
