#pragma once

#include <string>
#include <string_view>

namespace [[gnu::visibility("default")]] contactnet {

/// A user's text with a question mark for each control character, which could break a row or
/// command a terminal.
std::string printable(std::string_view text);

/// The same as a cell of a tab-separated table, which a spreadsheet takes as text and never as a
/// formula.
std::string table_cell(std::string_view text);

/// The double that prints with the float's few digits.
double shortest(float value);

}  // namespace contactnet
