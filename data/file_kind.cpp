#include <contactnet/data/file_kind.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <contactnet/core/files.hpp>
#include <contactnet/data/formats/format_table.hpp>

namespace contactnet {

std::vector<double> parse_weights(std::string_view bytes, const std::string& name) {
  Text text(bytes, name);
  std::vector<double> weights;
  Fields fields;
  while (const auto line = text.next()) {
    split_fields(line->text, fields);
    if (fields.size() > 1 && (!weights.empty() || text.peek())) return {};
    for (const std::string_view field : fields) {
      weights.push_back(parse_number(field).value_or(0));
      if (!(weights.back() > 0 && weights.back() <= 1)) return {};
    }
  }
  return weights;
}

FileKind kind_of(std::string_view bytes, const std::string& name) {
  return format_of(bytes, name).kind.value();
}

std::string read_input(const std::filesystem::path& path) {
  std::optional<bool> has_lines;
  size_t unbroken = 0;
  return read_file(path, [&](std::string_view piece) {
    if (!has_lines) {
      has_lines =
          !contains(piece.substr(0, 16), "{") &&
          std::ranges::none_of(formats(), [&](const Format& format) {
            return format.kind && !format.signature.empty() && piece.starts_with(format.signature);
          });
    }
    unbroken = contains(piece, "\n") || contains(piece, "\r") ? 0 : unbroken + piece.size();
    if (*has_lines && unbroken > max_line_length) {
      throw InputError(path.string(), fmt::format("a line is longer than the limit of {} MB",
                                                  max_line_length >> 20));
    }
  });
}

void refuse_other_formats(const std::filesystem::path& output,
                          const std::vector<std::string_view>& allowed) {
  const std::string extension = extension_of(output);
  const auto claims_it = [&](const Format& format) { return format.has_extension(extension); };
  if (std::ranges::count(allowed, extension) == 0 && std::ranges::any_of(formats(), claims_it)) {
    throw InputError(output.string(), fmt::format("this cannot be written as {}; use {}", extension,
                                                  fmt::join(allowed, ", ")));
  }
}

}  // namespace contactnet
