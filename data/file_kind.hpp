#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace contactnet {

enum class FileKind { alignment, contacts, structure, profile, weights, training_log, model };

/// What a file's content shows it to be, without checking all of it. `name` stands for the file in
/// messages. Throws InputError if it is empty, or binary and of no known kind.
FileKind kind_of(std::string_view bytes, const std::string& name);

/// The sequence weights in a file: numbers above 0 and up to 1, on one line or one to a line. Empty
/// if it holds anything else.
std::vector<double> parse_weights(std::string_view bytes, const std::string& name);

}  // namespace contactnet
