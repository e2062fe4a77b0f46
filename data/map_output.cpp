#include <contactnet/data/map_output.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <contactnet/core/files.hpp>
#include <contactnet/data/formats/format_table.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

const Format* writer_of(const std::string& extension) {
  const auto format = std::ranges::find_if(formats(), [&](const Format& candidate) {
    return candidate.write_map != nullptr && candidate.has_extension(extension);
  });
  return format == formats().end() ? nullptr : &*format;
}

const Format& checked_format(const fs::path& path, const MapOutput& output) {
  const auto refuse = [&](const std::string& cause) { throw InputError(path.string(), cause); };
  const std::string named = extension_of(path);
  const bool name_decides = output.format.empty() && !(named.empty() && is_stream(path));
  const Format* const format = writer_of(name_decides ? named : output.extension());
  if (format == nullptr) {
    std::vector<std::string> others = map_formats();
    std::erase_if(others, [](const std::string& name) { return name == "casp" || name == "rr"; });
    refuse(fmt::format("a map's name must end in .rr (CASP), .{}", fmt::join(others, ", .")));
  }
  if (!name_decides) refuse_other_formats(path, {format->extensions});
  if (output.format == "casp" && (output.target.empty() || output.author.empty())) {
    refuse("a CASP submission needs --target and --author");
  }
  return *format;
}

}  // namespace

std::string MapOutput::extension() const {
  return format.empty() || format == "casp" ? ".rr" : "." + format;
}

std::vector<std::string> map_formats() {
  std::vector<std::string> names{"casp"};
  for (const Format& format : formats()) {
    if (format.write_map != nullptr) names.emplace_back(format.extensions.substr(1));
  }
  return names;
}

bool names_map_format(const fs::path& path) {
  return writer_of(extension_of(path)) != nullptr;
}

void check_map_output(const fs::path& path, const MapOutput& output) {
  checked_format(path, output);
}

void check_map_extension(const fs::path& path) {
  check_map_output(path, {});
}

void write_map(const ContactMap& map, const fs::path& path, const MapOutput& output) {
  const Format& format = checked_format(path, output);
  PairSelection selection = output.selection;
  if (format.takes_candidates && !selection.top) {
    selection.top = map.complete ? ListSize::all() : ListSize();
  }
  if (selection.empty()) return write_file(path, format.write_map(map, output));
  write_file(path, format.write_map(select_pairs(map, selection), output));
}

void write_contact_map(const ContactMap& map, const fs::path& path,
                       const std::vector<std::string>& remarks) {
  write_map(map, path, {.remarks = remarks});
}

}  // namespace contactnet
