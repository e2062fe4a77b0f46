#include <contactnet/data/formats/sequence_alignment.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <gemmi/seqalign.hpp>

#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

// BLAST's gap costs. Scores are kept in tenths, so that a gap at a break can cost almost nothing.
constexpr int unit = 10;
constexpr int gap_opening = 11 * unit;
constexpr int gap_extension = unit;
constexpr int extension_at_break = 1;
/// How often unrelated sequences may be expected to pass for related.
constexpr double most_expected = 1e-4;

/// A cell's best move in its low bits, and whether each kind of gap there continues an earlier one.
enum Trace : uint8_t {
  start = 0,
  pair = 1,
  skip_query = 2,
  skip_chain = 3,
  move_mask = 3,
  query_gap_continues = 4,
  chain_gap_continues = 8
};

/// BLOSUM62's score for two indices into blast_letters; 0 if either letter is unknown.
int pair_score(size_t a, size_t b) {
  static const std::vector<int8_t>& table = gemmi::AlignmentScoring::blosum62()->score_matrix;
  constexpr size_t letters = blast_letters.size();
  return a < letters && b < letters ? unit * table[a * letters + b] : 0;
}

struct Traceback {
  size_t width = 0;
  std::vector<uint8_t> cells;
  int score = 0;
  size_t chain_end = 0;
  size_t query_end = 0;
};

/// Smith and Waterman's recurrence with Gotoh's affine gaps.
Traceback fill_table(std::string_view chain, const std::vector<bool>& breaks,
                     std::string_view query) {
  const size_t width = query.size() + 1;
  Traceback table{width, std::vector<uint8_t>((chain.size() + 1) * width)};
  std::vector<size_t> query_codes;
  for (const char letter : query) query_codes.push_back(blast_letters.find(letter));
  std::vector<int> best(width);
  std::vector<int> chain_gap(width);
  for (size_t c = 1; c <= chain.size(); ++c) {
    const size_t code = blast_letters.find(chain[c - 1]);
    const bool at_break = c < chain.size() && breaks[c];
    const int opening = at_break ? 0 : gap_opening;
    const int extension = at_break ? extension_at_break : gap_extension;
    int diagonal = 0;
    int query_gap = 0;
    for (size_t q = 1; q < width; ++q) {
      uint8_t trace = query_gap > best[q - 1] - opening ? query_gap_continues : start;
      if (chain_gap[q] > best[q] - gap_opening) trace |= chain_gap_continues;
      query_gap = std::max(query_gap, best[q - 1] - opening) - extension;
      chain_gap[q] = std::max(chain_gap[q], best[q] - gap_opening) - gap_extension;
      const int paired = diagonal + pair_score(code, query_codes[q - 1]);
      diagonal = best[q];
      best[q] = std::max({0, paired, query_gap, chain_gap[q]});
      if (best[q] > 0)
        trace |= best[q] == paired ? pair : best[q] == query_gap ? skip_query : skip_chain;
      table.cells[c * width + q] = trace;
      if (best[q] <= table.score) continue;
      table.score = best[q];
      table.chain_end = c;
      table.query_end = q;
    }
  }
  return table;
}

/// Residues paired one for one, without a gap.
struct Block {
  int chain = 0;
  int query = 0;
  int size = 0;
};

std::vector<Block> trace_back(const Traceback& table) {
  std::vector<Block> blocks;
  int c = static_cast<int>(table.chain_end);
  int q = static_cast<int>(table.query_end);
  const auto cell = [&](int row, int column) { return table.cells[row * table.width + column]; };
  while (const int move = cell(c, q) & move_mask) {
    if (move == skip_query) {
      while (q > 1 && (cell(c, q) & query_gap_continues) != 0) --q;
      --q;
    } else if (move == skip_chain) {
      while (c > 1 && (cell(c, q) & chain_gap_continues) != 0) --c;
      --c;
    } else {
      const bool continues =
          !blocks.empty() && blocks.back().chain == c && blocks.back().query == q;
      if (!continues) blocks.emplace_back();
      blocks.back() = {--c, --q, blocks.back().size + 1};
    }
  }
  std::ranges::reverse(blocks);
  return blocks;
}

/// Cuts a block back to its best stretch, by +1 for an identical pair and -1 for a conflict. It is
/// cheaper to pair a loop with the insert that replaced it than to open a second gap.
Block trimmed_block(const Block& block, std::string_view chain, std::string_view query) {
  Block best{block.chain, block.query, 0};
  int best_sum = 0;
  for (int k = 0, first = 0, sum = 0; k < block.size; ++k) {
    const char a = chain[block.chain + k];
    const char b = query[block.query + k];
    sum += conflict(a, b) ? -1 : a == b;
    if (sum < 0) {
      sum = 0;
      first = k + 1;
    } else if (sum >= best_sum) {
      best_sum = sum;
      best = {block.chain + first, block.query + first, k + 1 - first};
    }
  }
  return best;
}

bool nearly_identical(const std::vector<Block>& blocks, std::string_view chain,
                      std::string_view query) {
  int pairs = 0;
  int conflicts = 0;
  for (const Block& block : blocks) {
    pairs += block.size;
    for (int k = 0; k < block.size; ++k) {
      conflicts += conflict(chain[block.chain + k], query[block.query + k]);
    }
  }
  return 5 * conflicts <= pairs;
}

/// A local alignment stops at a changed or unknown residue near an end. Takes in what is left at
/// that end if both sequences have equally many residues there, up to `most_changed`, or as far as
/// nothing conflicts.
int reach_outwards(int c, int q, int step, int most_changed, std::string_view chain,
                   std::string_view query) {
  const int chain_left = step < 0 ? c + 1 : static_cast<int>(chain.size()) - c;
  const int query_left = step < 0 ? q + 1 : static_cast<int>(query.size()) - q;
  if (chain_left == query_left && chain_left <= most_changed) return chain_left;
  int reach = 0;
  while (reach < std::min(chain_left, query_left) &&
         !conflict(chain[c + step * reach], query[q + step * reach])) {
    ++reach;
  }
  return reach;
}

/// By Karlin and Altschul's expectation, which holds only if every gap is paid for.
bool is_significant(std::string_view chain, std::string_view query) {
  const int score = fill_table(chain, std::vector<bool>(chain.size()), query).score / unit;
  return 0.041 * chain.size() * query.size() * std::exp(-0.267 * score) < most_expected;
}

/// The shorter sequence laid whole along the longer, if that scores significantly. There are so
/// few ways to do it that a score too low for a local alignment can be enough.
std::vector<Block> gapless_match(std::string_view chain, std::string_view query) {
  const int size = static_cast<int>(std::min(chain.size(), query.size()));
  const int spare = static_cast<int>(std::max(chain.size(), query.size())) - size;
  Block best;
  int best_score = 0;
  for (int shift = 0; shift <= spare; ++shift) {
    const Block block = chain.size() > query.size() ? Block{shift, 0, size} : Block{0, shift, size};
    int score = 0;
    for (int k = 0; k < size; ++k) {
      score += pair_score(blast_letters.find(chain[block.chain + k]),
                          blast_letters.find(query[block.query + k]));
    }
    if (score <= best_score) continue;
    best_score = score;
    best = block;
  }
  if ((spare + 1) * std::exp(-0.318 * best_score / unit) >= most_expected) return {};
  return {best};
}

}  // namespace

std::vector<int> align_to_query(std::string_view chain, const std::vector<bool>& breaks,
                                std::string_view query) {
  std::vector<Block> blocks = is_significant(chain, query)
                                  ? trace_back(fill_table(chain, breaks, query))
                                  : gapless_match(chain, query);
  std::vector<int> index_at(query.size(), -1);
  if (blocks.empty()) return index_at;
  const bool same_protein = nearly_identical(blocks, chain, query);
  // A relative's ends may differ all the way, but a long change in the same protein is a tag.
  const int most_changed = same_protein ? 10 : static_cast<int>(query.size());
  if (same_protein) {
    for (Block& block : blocks) block = trimmed_block(block, chain, query);
  }
  Block& head = blocks.front();
  const int before = reach_outwards(head.chain - 1, head.query - 1, -1, most_changed, chain, query);
  head = {head.chain - before, head.query - before, head.size + before};
  Block& tail = blocks.back();
  tail.size +=
      reach_outwards(tail.chain + tail.size, tail.query + tail.size, 1, most_changed, chain, query);
  for (const Block& block : blocks) {
    for (int k = 0; k < block.size; ++k) index_at[block.query + k] = block.chain + k;
  }
  return index_at;
}

bool related_one_for_one(std::string_view a, std::string_view b) {
  return a.size() == b.size() && !gapless_match(a, b).empty();
}

}  // namespace contactnet
