#include <contactnet/data/alignment.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include <contactnet/core/files.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/formats/alignment_columns.hpp>
#include <contactnet/data/formats/alignment_readers.hpp>
#include <contactnet/data/formats/format_table.hpp>
#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

using Rows = std::vector<SequenceRecord>;

constexpr std::array<uint8_t, 256> state_of_sign = [] {
  std::array<uint8_t, 256> states{};
  for (uint8_t state = 1; state < state_count; ++state) {
    states[state_letters[state]] = states[state_letters[state] - 'A' + 'a'] = state;
  }
  return states;
}();

void move_query_first(Rows& rows, const std::string& name, const Text& text) {
  auto query =
      std::ranges::find(rows, name, [](const auto& row) { return first_word(row.header); });
  if (query == rows.end()) {
    query = std::ranges::find_if(
        rows, [start = name + "/"](const auto& row) { return row.header.starts_with(start); });
  }
  if (query == rows.end()) text.fail(fmt::format("no row is named {}", excerpt(name)));
  std::rotate(rows.begin(), query, query + 1);
}

void refuse_nucleotides(const Rows& rows, const Text& text) {
  constexpr size_t rows_sampled = 50;
  constexpr int64_t fewest_to_tell = 12;
  std::array<int64_t, 256> counts{};
  int64_t letters = 0;
  for (const SequenceRecord& row : std::span(rows).first(std::min(rows.size(), rows_sampled))) {
    for (const char sign : row.letters) {
      ++counts[to_upper(sign)];
      letters += is_letter(sign);
    }
  }
  const std::array bases = {counts['A'], counts['C'], counts['G'], counts['T'] + counts['U']};
  const int64_t nucleotides = bases[0] + bases[1] + bases[2] + bases[3] + counts['N'];
  if (letters >= fewest_to_tell && std::ranges::min(bases) > 0 && nucleotides >= 0.9 * letters) {
    text.fail("these sequences are DNA or RNA; a protein alignment is needed");
  }
}

/// The start in a name such as RASH_HUMAN/5-165, or else 1.
int first_number_in(std::string_view name) {
  const size_t slash = name.rfind('/');
  const size_t dash = name.rfind('-');
  if (slash == std::string_view::npos || dash == std::string_view::npos || dash < slash) return 1;
  return parse_integer(name.substr(slash + 1, dash - slash - 1)).value_or(1);
}

/// Programs count all the columns, or drop the query's gaps, its lower case or both.
std::vector<Numbering> other_numberings(std::string_view query_row,
                                        const std::vector<int64_t>& kept_columns) {
  std::vector<int> positions(query_row.size(), -1);
  for (int i = 0; i < std::ssize(kept_columns); ++i) positions[kept_columns[i]] = i;
  std::vector<Numbering> numberings;
  const auto add = [&](const char* name, bool (*is_counted)(char)) {
    Numbering numbering{name};
    for (size_t column = 0; column < query_row.size(); ++column) {
      if (is_counted(query_row[column])) numbering.positions.push_back(positions[column]);
    }
    const auto is_known = [&](const Numbering& n) { return n.positions == numbering.positions; };
    const bool is_plain = numbering.positions.size() == kept_columns.size() &&
                          std::ranges::count(numbering.positions, -1) == 0;
    if (!is_plain && !numbering.positions.empty() && std::ranges::none_of(numberings, is_known)) {
      numberings.push_back(std::move(numbering));
    }
  };
  add("the alignment's columns", [](char) { return true; });
  add("the first row's residues", is_letter);
  add("the query's upper-case residues", is_upper);
  add("the alignment's match columns", [](char sign) { return is_upper(sign) || sign == '-'; });
  return numberings;
}

/// So it is when the rows were aligned to the first, as by jackhmmer.
bool only_insertions_face_gaps(const Rows& rows) {
  const std::string& query = rows.front().letters;
  const auto fits = [](char own, char other) { return is_letter(own) || !is_upper(other); };
  return std::ranges::any_of(query, is_upper) &&
         std::ranges::all_of(rows, [&](const SequenceRecord& row) {
           return std::ranges::equal(query, row.letters, fits);
         });
}

std::vector<int64_t> query_columns(const SequenceRecords& records, bool is_psicov, QueryGaps choice,
                                   const FileObserver& observer) {
  const SequenceRecord& query = records.rows.front();
  const bool keep_gaps = choice == QueryGaps::automatic ? is_psicov : choice == QueryGaps::keep;
  std::vector<int64_t> columns;
  for (int64_t column = 0; column < std::ssize(query.letters); ++column) {
    if (keep_gaps || is_letter(query.letters[column])) columns.push_back(column);
  }
  const int64_t residues = std::ranges::count_if(query.letters, is_letter);
  if (residues == 0) throw InputError(observer.name, query.line, "the query has no residues");
  if (std::ssize(columns) > max_length) observer.fail(too_long(std::ssize(columns)));
  const int64_t gaps = std::ssize(query.letters) - residues;
  if (gaps == 0 || choice != QueryGaps::automatic) return columns;
  if (!keep_gaps && only_insertions_face_gaps(records.rows)) {
    observer.note(fmt::format("{} columns of insertions are left out", gaps));
  } else if (keep_gaps) {
    observer.warn(fmt::format(
        "the first row has {} gaps, so it may not be the query; positions count all {} columns "
        "(--query-gaps drop counts its {} residues)",
        gaps, columns.size(), residues));
  } else {
    observer.warn(fmt::format(
        "positions count the {} residues of {}, without the {} columns where it has a gap "
        "(--query NAME takes another row; --query-gaps keep counts columns)",
        residues, excerpt(first_word(query.header)), gaps));
  }
  return columns;
}

/// `widths` count the file's columns, of which only some are positions.
ChainLayout layout_of(const std::vector<int>& widths, const std::vector<int64_t>& columns,
                      const Text& text) {
  if (widths.size() < 2) return {};
  const int64_t first = std::ranges::lower_bound(columns, widths[0]) - columns.begin();
  if (first == 0 || first == std::ssize(columns)) text.fail("one of its chains has no residues");
  return ChainLayout({first, std::ssize(columns) - first});
}

std::string_view name_of(const Format& format, Insertions insertions) {
  if (insertions == Insertions::dropped && (format.name == "FASTA" || format.name == "PSICOV")) {
    return "A3M";
  }
  return insertions == Insertions::in_columns && format.name == "FASTA" ? "A2M" : format.name;
}

bool names_file(const std::string& text) {
  std::error_code too_long_for_a_name;
  return text == "-" || text.find_first_of("/.") != std::string::npos ||
         std::filesystem::is_regular_file(text, too_long_for_a_name);
}

std::vector<uint8_t> encode(const Rows& rows, const std::vector<int64_t>& columns) {
  std::vector<uint8_t> states(rows.size() * columns.size());
  uint8_t* state = states.data();
  for (const SequenceRecord& row : rows) {
    const char* const signs = row.letters.data();
    for (const int64_t column : columns) *state++ = state_of_sign[signs[column]];
  }
  return states;
}

}  // namespace

Alignment parse_alignment(std::string_view bytes, const std::string& name,
                          const AlignmentOptions& options) {
  const Text text(bytes, name);
  const FileObserver observer{options.observer, name};
  const Format& format = format_of(bytes, name, /*only_alignments=*/true);
  SequenceRecords records = format.read_rows(text, options, observer);
  if (records.rows.empty()) text.fail("this is not an alignment: it holds no sequences");
  records.chain_lengths = colabfold_lengths(text);
  const bool from_colabfold = !records.chain_lengths.empty();
  split_at_colons(records, text);
  choose_concatenated_chain(records, options.chain, text);
  if (!options.query_name.empty()) move_query_first(records.rows, options.query_name, text);
  const Insertions insertions = square_rows(records, text);
  choose_joined_chain(records, options.chain, text);
  refuse_nucleotides(records.rows, text);

  const SequenceRecord& query = records.rows.front();
  const std::vector<int64_t> columns =
      query_columns(records, format.name == "PSICOV", options.query_gaps, observer);
  Alignment alignment{.states = encode(records.rows, columns)};
  for (const int64_t column : columns) {
    alignment.query += is_letter(query.letters[column]) ? to_upper(query.letters[column]) : '-';
  }
  const std::string_view query_name = first_word(query.header);
  alignment.source = {
      .format = std::string(from_colabfold ? "ColabFold A3M" : name_of(format, insertions)),
      .query_name = std::string(query_name),
      .columns = std::ssize(query.letters),
      .first_number = first_number_in(query_name),
      .other_numberings = other_numberings(query.letters, columns)};
  alignment.chains = layout_of(records.chain_lengths, columns, text);
  return alignment;
}

Alignment read_sequence(const std::string& letters_or_file, const AlignmentOptions& options) {
  AlignmentOptions plain = options;
  plain.query_gaps = QueryGaps::drop;
  if (!names_file(letters_or_file)) {
    const bool has_name = letters_or_file.starts_with('>');
    return parse_alignment((has_name ? "" : ">query\n") + letters_or_file, "--sequence", plain);
  }
  std::string bytes = read_input(letters_or_file);
  if (format_of(bytes, letters_or_file).read_rows == read_psicov) bytes.insert(0, ">query\n");
  const Text text(bytes, letters_or_file);
  const Format& format = format_of(bytes, letters_or_file);
  if (format.read_rows == nullptr) text.fail("this is not a FASTA file");
  if (format.read_rows(text, {}, {{}, letters_or_file}).rows.size() > 1) {
    text.fail(
        "it holds several sequences; give an alignment with --msa, many targets with --manifest, "
        "or a complex as one sequence with a colon between its chains");
  }
  return parse_alignment(bytes, letters_or_file, plain);
}

Alignment alignment_of(const Query& query) {
  Alignment alignment{.query = query.sequence, .source = {"sequence"}, .chains = query.chains};
  alignment.source.columns = alignment.length();
  for (const unsigned char letter : query.sequence)
    alignment.states.push_back(state_of_sign[letter]);
  return alignment;
}

Alignment read_alignment(const std::filesystem::path& path, const AlignmentOptions& options) {
  return parse_alignment(read_input(path), path.string(), options);
}

void write_alignment(const Alignment& alignment, const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  const auto format = std::ranges::find_if(
      formats(), [&](const Format& known) { return known.has_extension(extension); });
  const bool is_known = format != formats().end();
  const bool named = is_known ? format->read_rows == read_fasta : is_stream(path);
  if (!named && !(is_known && format->read_rows == read_psicov)) {
    throw InputError(path.string(), "an alignment's name must end in .aln, .fasta, .a2m or .a3m");
  }
  const std::string& query_name = alignment.source.query_name;
  std::string text;
  if (alignment.chains.count() > 1) {
    text = fmt::format("#{}\t1,1\n", fmt::join(alignment.chains.lengths(), ","));
  }
  if (named) text += fmt::format(">{}\n", query_name.empty() ? "query" : query_name);
  text += alignment.query + '\n';
  for (int64_t row = 1; row < alignment.depth(); ++row) {
    if (named) text += fmt::format(">row{}\n", row + 1);
    for (const uint8_t state : alignment.row(row)) text += state_letters[state];
    text += '\n';
  }
  write_file(path, text);
}

Query query_of(const Alignment& alignment) {
  return {alignment.query, alignment.length(), alignment.source.first_number,
          alignment.source.other_numberings, alignment.chains};
}

}  // namespace contactnet
