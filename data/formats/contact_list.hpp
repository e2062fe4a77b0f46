#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/formats/value_order.hpp>

namespace contactnet {

/// A row of a list, in the file's own numbers.
struct ListedPair {
  int i = 0;
  int j = 0;
  float score = 0;
  /// The distance, in angstroms, under which the score counts a contact.
  float cutoff = 8;
  int line = 0;
  /// Indices into the list's chains.
  uint8_t chain_i = 0;
  uint8_t chain_j = 0;
};

struct ListedChain {
  /// Empty if the rows name none.
  std::string name;
  /// By number, the letters that the rows give, X elsewhere; empty if they give none.
  std::string letters;
};

/// A contact list before it is numbered along the query.
struct ContactList {
  std::string format;
  /// At least one. Their numbers are not negative.
  std::vector<ListedPair> pairs;
  /// At least one.
  std::vector<ListedChain> chains;
  /// Whether the chains' names stand before the numbers, as in A12.
  bool has_prefixes = false;
  /// GREMLIN names chains, but numbers straight through them.
  bool numbers_joined = false;
  /// Where the file's text settles it.
  std::optional<int> first_number;
  ValueClues clues;
  /// Rows whose distance bounds are not those of a contact.
  int64_t distant = 0;

  /// From the header, if it has them.
  std::string sequence;
  int64_t length = 0;
  std::vector<int64_t> chain_lengths;
  bool complete = false;
};

/// `columns` is as in MapOptions. Throws InputError.
ContactList read_contact_list(Text text, const std::string& columns, const FileObserver& observer);

}  // namespace contactnet
