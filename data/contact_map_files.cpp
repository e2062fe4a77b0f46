#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/contact_matrix.hpp>
#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/map_numbering.hpp>
#include <contactnet/data/formats/npy_stream.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/structure_placement.hpp>
#include <contactnet/data/npy.hpp>
#include <contactnet/data/selection.hpp>

namespace contactnet {
namespace {

/// A map that states its own length.
std::optional<ContactMap> read_whole_map(std::string_view bytes, const MapOptions& options,
                                         const FileObserver& observer) {
  if (bytes.starts_with(npy_signature) || bytes.starts_with(zip_signature)) {
    return read_numpy_map(bytes, observer);
  }
  const Text text(bytes, observer.name);
  if (is_json(text)) return read_alphafold_json(text, options, observer);
  if (is_structure(text)) {
    return map_from_structure(parse_structure(bytes, observer.name), options, observer);
  }
  if (is_text_matrix(text)) return read_text_matrix(text, observer);
  return std::nullopt;
}

void append_pairs(const ContactMap& map, char separator, std::string_view before_score,
                  std::string& text) {
  fmt::memory_buffer rows;
  for (const auto& [i, j, score] : top_contacts(map, std::ssize(map.contacts), 1)) {
    fmt::format_to(fmt::appender(rows), FMT_COMPILE("{}{}{}{}{}\n"), i + 1, separator, j + 1,
                   before_score, score);
  }
  text.append(rows.data(), rows.size());
}

std::string format_casp(const ContactMap& map, const std::vector<std::string>& remarks) {
  constexpr size_t line_width = 50;
  std::string text = "PFRMAT RR\nMETHOD contactnet\n";
  for (std::string remark : remarks) {
    std::ranges::replace_if(remark, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    text += "REMARK " + remark + '\n';
  }
  if (map.sequence.empty()) text += fmt::format("REMARK LENGTH {}\n", map.length);
  text += "MODEL 1\n";
  const std::string sequence = without_gap_signs(map.sequence);
  for (size_t start = 0; start < sequence.size(); start += line_width) {
    text += sequence.substr(start, line_width) + '\n';
  }
  append_pairs(map, ' ', " 0 8 ", text);
  return text + "END\n";
}

std::string format_table(const ContactMap& map) {
  std::string text = "i\tj\tscore\n";
  append_pairs(map, '\t', "\t", text);
  return text;
}

std::string format_matrix(const ContactMap& map) {
  const Tensor matrix = matrix_from_map(map);
  fmt::memory_buffer text;
  for (int64_t k = 0; k < matrix.size(); ++k) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}{}"), matrix.data()[k],
                   (k + 1) % map.length == 0 ? '\n' : '\t');
  }
  return fmt::to_string(text);
}

}  // namespace

ContactMap parse_contact_map(std::string_view bytes, const std::string& name,
                             const MapOptions& options) {
  const FileObserver observer{options.observer, name};
  const FileKind kind = kind_of(bytes, name);
  if (kind == FileKind::profile) observer.fail("this is a profile, not a contact map");
  if (auto map = read_whole_map(bytes, options, observer)) {
    return fit_to_query(std::move(*map), options.query, observer);
  }
  ContactMap map =
      number_list(read_contact_list({bytes, name}, options.chain, observer), options, observer);
  map.complete = has_one_score(map.contacts);
  return map;
}

ContactMap read_contact_map(const std::filesystem::path& path, const MapOptions& options) {
  return parse_contact_map(read_file(path), path.string(), options);
}

void check_map_extension(const std::filesystem::path& path) {
  constexpr std::array extensions = {".rr", ".mat", ".npy", ".tsv"};
  if (std::ranges::count(extensions, extension_of(path)) == 0) {
    throw InputError(path.string(),
                     "a map's name must end in .rr (CASP), .mat (CCMpred), .npy or .tsv");
  }
}

void write_contact_map(const ContactMap& map, const std::filesystem::path& path,
                       const std::vector<std::string>& remarks) {
  check_map_extension(path);
  const std::string extension = extension_of(path);
  if (extension == ".npy") return write_npy(matrix_from_map(map), path);
  if (extension == ".mat") return write_file(path, format_matrix(map));
  write_file(path, extension == ".rr" ? format_casp(map, remarks) : format_table(map));
}

}  // namespace contactnet
