#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <contactnet/data/formats/text.hpp>

namespace contactnet {

/// Which field of a list's rows holds what; -1 for none.
struct ListLayout {
  std::string_view format;
  int i = 0;
  int j = 1;
  int score = -1;
  /// A residue's letter, alone or joined to a number as in 127_V and D9.
  int letter_i = -1;
  int letter_j = -1;
  /// The score is the sum of this many fields.
  int score_fields = 1;
  /// Another score, which serves if the first never varies, and should not run against it.
  int rival = -1;
  /// The first of CASP's two distance bounds.
  int bounds = -1;
  int chain_i = -1;
  int chain_j = -1;
  /// GREMLIN's A, B or AB.
  int gene = -1;
  int first_number = 1;
  /// Of a whole row.
  int fields = 0;
  std::string score_name;
  bool known_scores = false;

  /// How many fields a row needs.
  int fewest_fields() const;
  /// For rows that have an index in front.
  ListLayout shifted() const;
};

inline constexpr std::string_view ask_for_columns =
    "name its columns with --columns I,J,SCORE (names, or numbers from 1)";

/// The layout that a header names, if the fields are one. Throws InputError if it has no score.
std::optional<ListLayout> layout_of_header(const Fields& names, const Text& text, int64_t line);

/// The layout that a first row's shape shows, under `names` that may be empty or a mere title.
/// Throws InputError if there is none.
ListLayout layout_of_row(const Fields& fields, const Fields& names, const Text& text, int64_t line);

/// The layout that a user's --columns gives under a header; nothing if it lacks one of the names.
/// Throws InputError if the option is malformed.
std::optional<ListLayout> layout_of_columns(const std::string& columns, const Fields& names);

}  // namespace contactnet
