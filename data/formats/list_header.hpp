#pragma once

#include <string>

#include <contactnet/data/formats/contact_list.hpp>

namespace contactnet {

/// The lines of a list that are neither rows nor column names: CASP's records and the sequence.
class ListHeader {
 public:
  /// Takes a line that opens with one of CASP's keywords.
  bool take_keyword(const Line& line, const Fields& fields);
  /// Takes a line of the sequence.
  bool take_sequence(const Line& line, const Fields& fields);

  /// Whether a CASP file has begun, and not ended.
  bool lacks_end() const { return lacks_end_; }
  /// Adds what the lines said to a list that has its format.
  void describe(ContactList& list) const;

 private:
  bool continues_sequence(const Line& line) const;
  void read_remark(const Fields& fields);

  std::string sequence_;
  int64_t sequence_line_ = -1;
  std::string remarked_sequence_;
  int64_t length_ = 0;
  std::vector<int64_t> chain_lengths_;
  std::string mode_;
  bool complete_ = false;
  bool lacks_end_ = false;
};

/// Beyond the longest protein.
inline constexpr int highest_number = 100'000;

}  // namespace contactnet
