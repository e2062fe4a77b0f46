#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <cmath>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/npy.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Approx;
using Contacts = std::vector<Contact>;

template <typename T>
std::string npy_of(std::string_view type, std::string_view shape, const std::vector<T>& items,
                   bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  fortran ? "True" : "False", shape);
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
         std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
}

std::vector<float> values_in(const std::string& bytes) {
  const test::ScratchFolder folder;
  const Tensor tensor = read_npy(folder.write("a.npy", bytes));
  return {tensor.values().begin(), tensor.values().end()};
}

/// A matrix as text, from the value at each row and column.
template <typename Value>
std::string table_of(int length, Value value, std::string_view separator = "\t") {
  std::string text;
  for (int i = 0; i < length; ++i) {
    for (int j = 0; j < length; ++j) text += fmt::format("{}{}", value(i, j), separator);
    text += '\n';
  }
  return text;
}

double one_pair(int i, int j) {
  return std::min(i, j) == 1 && std::max(i, j) == 9 ? 0.5 : 0;
}

Contacts best_pair(std::string_view bytes, const MapOptions& options = {}) {
  return top_contacts(parse_contact_map(bytes, "f", options), 1);
}

}  // namespace

TEST_CASE("arrays of every number type and order read alike") {
  const std::vector<float> expected = {1, 2, 3, 4, 5, 6};
  CHECK(values_in(npy_of<float>("<f4", "2, 3", expected)) == expected);
  CHECK(values_in(npy_of<double>("<f8", "2, 3", {1, 4, 2, 5, 3, 6}, true)) == expected);
  CHECK(values_in(npy_of<uint16_t>("<f2", "6,",
                                   {0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})) == expected);
  CHECK(values_in(npy_of<int64_t>("<i8", "1L, 6L", {1, 2, 3, 4, 5, 6})) == expected);
  CHECK(values_in(npy_of<uint8_t>(">i2", "2,", {0, 1, 255, 254})) == std::vector<float>{1, -2});
}

TEST_CASE("a column-major array of several chunks is put in order") {
  std::vector<float> items;
  std::vector<float> expected;
  for (int k = 0; k < 7 * 50 * 61; ++k) {
    const int row_major = k % 7 * 50 * 61 + k / 7 % 50 * 61 + k / 350;
    items.push_back(row_major);
    expected.push_back(k);
  }
  CHECK((values_in(npy_of("<f4", "7, 50, 61", items, true)) == expected));
}

TEST_CASE("a written array has NumPy's header and reads back") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "a.npy";
  write_npy(Tensor::filled({3}, 2.5F), path);
  const std::string bytes = read_file(path);
  CHECK(bytes.size() == 128 + 12);
  CHECK(bytes.substr(10).starts_with("{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }"));
  CHECK(read_npy_shape(path) == Shape{3});
  CHECK(values_in(bytes) == std::vector<float>(3, 2.5F));
}

TEST_CASE("a bad array is refused") {
  CHECK_REFUSED(values_in(npy_of<float>("<f4", "3,", {1, 2})), "cut off");
  CHECK_REFUSED(values_in(npy_of<float>("|O", "1,", {1, 2})), "pickled");
  CHECK_REFUSED(values_in(npy_of<float>("<f4", "441, 900000, 900000", {})), "of memory");
  CHECK_REFUSED(values_in("1 2 3\n"), "not a NumPy");
  CHECK_REFUSED(best_pair(npy_of<float>("<f4", "441, 2, 2", {})), "[441, 2, 2] is not a map");
  CHECK_REFUSED(best_pair(npy_of<float>("<f4", "3, 3", {0, INFINITY, 1, 1, 0, 1, 1, 1, 0})),
                "(1, 2) is inf");
  CHECK_REFUSED(best_pair("PK\x03\x04 and no more"), "damaged");
}

TEST_CASE("text matrices give the same map, however they were saved") {
  const auto labelled = [](int i, int j) {
    return i == 0 ? j - 1 : j == 0 ? i - 1 : one_pair(i - 1, j - 1);
  };
  const auto named = [&](int i, int j) {
    return i > 0 && j > 0 ? fmt::to_string(labelled(i, j))
           : i + j == 0   ? "\"\""
                          : fmt::format("\"V{}\"", i + j);
  };
  const std::string files[] = {
      table_of(12, one_pair) + "#>META> {\"a\": 1}\n",
      table_of(13, one_pair, " "),
      table_of(20, one_pair, ","),
      test::replaced(table_of(20, one_pair, ";"), ".", ","),
      table_of(15, [](int i, int j) { return i == j ? NAN : one_pair(i, j); }),
      table_of(15, [](int i, int j) { return i < j ? one_pair(i, j) : 0; }),
      table_of(15, [](int i, int j) { return std::abs(i - j) < 5 ? NAN : one_pair(i, j); }),
      test::replaced(table_of(
                         15, [](int i, int j) { return i < j ? NAN : one_pair(i, j); }, ","),
                     "nan", ""),
      test::replaced(table_of(15, [](int i, int j) { return i < j ? NAN : one_pair(i, j); }), "nan",
                     "NA"),
      table_of(16, named, ","),
      table_of(16, labelled, ",").substr(2)};
  for (const std::string& clean : files) {
    for (const std::string& text : test::everyday_variants(clean)) {
      INFO(text);
      CHECK(best_pair(text) == Contacts{{1, 9, 0.5F}});
    }
  }
}

TEST_CASE("a matrix must fit the query or its alignment's columns") {
  const std::string text = table_of(14, one_pair);
  const Query gapped = query_of(parse_alignment(">q\nMKW--DEFHILNPQ\n", "a"));
  CHECK(best_pair(text, {.query = gapped}) == Contacts{{1, 7, 0.5F}});
  CHECK_REFUSED(best_pair(text, {.query = Query::of_sequence("MKWDEFHILNPQ")}),
                "14 residues and the query has 12");
  CHECK_REFUSED(best_pair(text.substr(0, text.size() - 6)), "f:14: the matrix is not square");
  CHECK_REFUSED(best_pair(text.substr(0, text.size() - 29)), "14 columns but 13 rows");
  CHECK_REFUSED(best_pair(table_of(15, [](int i, int j) { return j == 0 ? i + 1 : 0.5; })),
                "not square");
  CHECK_REFUSED(best_pair(test::replaced(text, "0.5", "inf")), "(2, 10) is inf");
}

TEST_CASE("a matrix of distances is not ranked farthest first") {
  const auto apart = [](int i, int j) { return one_pair(i, j) > 0 ? 4 : 5 * std::abs(i - j); };
  CHECK(top_contacts(parse_contact_map(table_of(15, apart), "f"), 15) == Contacts{{1, 9, 0.75F}});
}

TEST_CASE("distograms sum the bins under 8 angstroms") {
  const auto score = [](const std::vector<float>& bins) {
    std::vector<float> items;
    for (int pair = 0; pair < 4; ++pair) items.insert(items.end(), bins.begin(), bins.end());
    const std::string shape = fmt::format("2, 2, {}", bins.size());
    return parse_contact_map(npy_of("<f4", shape, items), "f").contacts.at(0).score;
  };
  std::vector<float> trrosetta(37);
  trrosetta[0] = 0.4F;
  trrosetta[1] = 0.1F;
  trrosetta[12] = 0.2F;
  trrosetta[13] = 0.3F;
  CHECK(score(trrosetta) == Approx(0.3));
  std::ranges::rotate(trrosetta, trrosetta.begin() + 1);
  CHECK(score(trrosetta) == Approx(0.3));
  CHECK(score(std::vector<float>(64, -2)) == Approx(19.0 / 64));
}

TEST_CASE("raw couplings are scored by their corrected norms") {
  std::string text;
  for (int i = 0; i < 3; ++i) text += fmt::format("{}\n", fmt::join(std::vector(20, 0.5), "\t"));
  for (const auto& [pair, size] : {std::pair("0 1", 3), {"0 2", 0}, {"1 2", 0}}) {
    const auto block = [&](int a, int b) { return 7 + (a == 0 && b < 2 ? size * (1 - 2 * b) : 0); };
    text += fmt::format("# {}\n{}", pair, table_of(21, block));
  }
  // One norm n: its row means are n / 2 and the overall mean n / 3, which leaves n / 4.
  CHECK(parse_contact_map(text, "f").contacts.at(0).score == Approx(std::sqrt(18) / 4));
  CHECK_REFUSED(best_pair(text.substr(0, text.find("# 1 2"))), "some pairs are missing");
}

TEST_CASE("AlphaFold 3's tokens are gathered into one chain's residues") {
  // An ion, then a chain whose second residue is modified and has two tokens.
  const std::string text =
      R"({"token_chain_ids": ["Z", "B", "B", "B", "B"], "token_res_ids": [1, 1, 2, 2, 3],
    "contact_probs": [[1, 0.9, 0.9, 0.9, 0.9], [0.9, 1, 0.25, 0.5, 0.125], [0.9, 0.25, 1, 1, 0.75],
                      [0.9, 0.5, 1, 1, 0], [0.9, 0.125, 0.75, 0, 1]]})";
  CHECK(parse_contact_map(text, "f").contacts ==
        Contacts{{0, 1, 0.5F}, {0, 2, 0.125F}, {1, 2, 0.75F}});
  CHECK(parse_contact_map(text, "f", {.chain = "B,B"}).chains == ChainLayout({3, 3}));
  CHECK_REFUSED(best_pair(text, {.query = Query::of_length(5)}), "\"B\" (3 residues)");
  CHECK_REFUSED(best_pair(text.substr(0, 150)), "cannot read the JSON");
  CHECK_REFUSED(best_pair(R"({"pae": []})"), "no contact_probs");
  CHECK_REFUSED(best_pair(R"({"contact_probs": [[1]], "token_res_ids": [1e100]})"), "too large");
}

}  // namespace contactnet
