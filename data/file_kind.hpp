#pragma once

#include <string>
#include <string_view>

namespace contactnet {

enum class FileKind { alignment, contacts, structure, profile, weights, training_log, model };

/// What a file's content shows it to be, without checking all of it. `name` stands for the file in
/// messages. Throws InputError if it is empty, or binary and of no known kind.
FileKind kind_of(std::string_view bytes, const std::string& name);

}  // namespace contactnet
