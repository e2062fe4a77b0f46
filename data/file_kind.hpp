#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

enum class FileKind { alignment, contacts, structure, profile, weights, training_log, model };

/// In bytes. JSON has no such limit.
inline constexpr size_t max_line_length = size_t{1} << 24;

/// read_file for the formats that users bring: it refuses text with a longer line at once.
std::string read_input(const std::filesystem::path& path);

/// Throws InputError if the name ends as files of some known format do, and that ending is not one
/// of `allowed`, such as ".tsv". For output that is plain text under any other name.
void refuse_other_formats(const std::filesystem::path& output,
                          const std::vector<std::string_view>& allowed);

/// What a file's content shows it to be, without checking all of it. `name` stands for the file in
/// messages. Throws InputError if it is empty, or binary and of no known kind.
FileKind kind_of(std::string_view bytes, const std::string& name);

/// The sequence weights in a file: numbers above 0 and up to 1, on one line or one to a line. Empty
/// if it holds anything else.
std::vector<double> parse_weights(std::string_view bytes, const std::string& name);

}  // namespace contactnet
