#pragma once

#include <optional>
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
  /// The first of CASP's two distance bounds.
  int bounds = -1;
  int gene = -1;
  int first_number = 1;
  int fewest_fields = 0;
  int most_fields = 0;
};

/// The layout that a header names, if the fields are one. Throws InputError if it has no score.
std::optional<ListLayout> layout_of_header(const Fields& names, const Text& text, int64_t line);

/// The layout that a first row's shape shows. Throws InputError if there is none.
ListLayout layout_of_row(const Fields& fields, const Text& text, int64_t line);

}  // namespace contactnet
