#include <contactnet/data/formats/map_writers.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <contactnet/data/formats/npy_stream.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/text_output.hpp>

namespace contactnet {
namespace {

std::vector<Contact> best_first(const ContactMap& map) {
  return top_contacts(map, std::ssize(map.contacts), 1);
}

/// For each position up to the last that the pairs use.
std::vector<std::string> labels_of(const ContactMap& map) {
  std::vector<std::string> labels;
  for (const Contact& pair : map.contacts) {
    while (std::ssize(labels) <= pair.j) labels.push_back(map.chains.label(std::ssize(labels)));
  }
  return labels;
}

/// Scores outside 0 to 1 are stretched onto it, in the same order.
void fit_between_0_and_1(std::vector<Contact>& ranked) {
  if (ranked.empty() || (ranked.front().score <= 1 && ranked.back().score >= 0)) return;
  const double highest = ranked.front().score;
  const double lowest = std::min(ranked.back().score, 0.0F);
  for (Contact& pair : ranked) {
    pair.score =
        highest == lowest ? 1 : static_cast<float>((pair.score - lowest) / (highest - lowest));
  }
}

std::string casp_header(const ContactMap& map, const MapOutput& output) {
  constexpr size_t line_width = 50;
  std::string text = fmt::format("PFRMAT RR\nTARGET {}\nAUTHOR {}\nMETHOD contactnet\n",
                                 output.target.empty() ? "query" : printable(output.target),
                                 output.author.empty() ? "contactnet" : printable(output.author));
  for (const std::string& remark : output.remarks) text += "REMARK " + printable(remark) + '\n';
  if (map.sequence.empty()) text += fmt::format("REMARK LENGTH {}\n", map.length);
  if (map.chains.count() > 1) {
    text += fmt::format("REMARK CHAINS {}\n", fmt::join(map.chains.lengths(), " "));
  }
  if (map.complete) text += "REMARK COMPLETE\n";
  text += "MODEL 1\n";
  const std::string sequence = without_gap_signs(map.sequence);
  for (size_t start = 0; start < sequence.size(); start += line_width) {
    text += sequence.substr(start, line_width) + '\n';
  }
  return text;
}

std::string format_table(const ContactMap& map, char separator) {
  const std::string letters = without_gap_signs(map.sequence);
  const std::vector<std::string> labels = labels_of(map);
  fmt::memory_buffer text;
  const auto out = fmt::appender(text);
  fmt::format_to(out, "i{0}j{0}score", separator);
  if (!letters.empty()) fmt::format_to(out, "{0}aa_i{0}aa_j", separator);
  for (const auto& [i, j, score] : best_first(map)) {
    fmt::format_to(out, FMT_COMPILE("\n{}{}{}{}{}"), labels[i], separator, labels[j], separator,
                   score);
    if (letters.empty()) continue;
    fmt::format_to(out, FMT_COMPILE("{}{}{}{}"), separator, letters[i], separator, letters[j]);
  }
  text.push_back('\n');
  return fmt::to_string(text);
}

}  // namespace

std::string format_casp(const ContactMap& map, const MapOutput& output) {
  const bool is_submission = output.format == "casp";
  std::vector<Contact> pairs = best_first(map);
  if (is_submission) fit_between_0_and_1(pairs);
  const std::vector<std::string> labels = labels_of(map);
  fmt::memory_buffer rows;
  for (const auto& [i, j, score] : pairs) {
    if (is_submission) {
      fmt::format_to(fmt::appender(rows), "{} {} 0 8 {:.6f}\n", labels[i], labels[j], score);
    } else {
      fmt::format_to(fmt::appender(rows), FMT_COMPILE("{} {} 0 8 {}\n"), labels[i], labels[j],
                     score);
    }
  }
  return casp_header(map, output).append(rows.data(), rows.size()).append("END\n");
}

std::string format_tsv(const ContactMap& map, const MapOutput&) {
  return format_table(map, '\t');
}

std::string format_csv(const ContactMap& map, const MapOutput&) {
  return format_table(map, ',');
}

std::string format_matrix(const ContactMap& map, const MapOutput&) {
  const Tensor matrix = matrix_from_map(map);
  fmt::memory_buffer text;
  for (int64_t k = 0; k < matrix.size(); ++k) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}{}"), matrix.data()[k],
                   (k + 1) % map.length == 0 ? '\n' : '\t');
  }
  return fmt::to_string(text);
}

std::string format_npy_map(const ContactMap& map, const MapOutput&) {
  const Tensor matrix = matrix_from_map(map);
  return npy_header(matrix).append(static_cast<const char*>(matrix.data<void>()), matrix.bytes());
}

}  // namespace contactnet
