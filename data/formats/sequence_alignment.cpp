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

/// BLOSUM62's scores for one letter against each of the query's; 0 if either is unknown.
void fill_scores(char letter, const std::vector<size_t>& query_codes, std::vector<int>& scores) {
  const std::vector<int8_t>& table = gemmi::AlignmentScoring::blosum62()->score_matrix;
  const size_t code = blast_letters.find(letter);
  for (size_t q = 0; q < query_codes.size(); ++q) {
    const bool known = code < blast_letters.size() && query_codes[q] < blast_letters.size();
    scores[q] = known ? unit * table[code * blast_letters.size() + query_codes[q]] : 0;
  }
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
  std::vector<int> scores(query.size());
  std::vector<int> best(width);
  std::vector<int> chain_gap(width);
  for (size_t c = 1; c <= chain.size(); ++c) {
    fill_scores(chain[c - 1], query_codes, scores);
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
      const int paired = diagonal + scores[q - 1];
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
      while ((cell(c, q--) & query_gap_continues) != 0 && q > 0) continue;
    } else if (move == skip_chain) {
      while ((cell(c--, q) & chain_gap_continues) != 0 && c > 0) continue;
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
/// that end if both sequences have equally few residues there, or as far as nothing conflicts.
int reach_outwards(int c, int q, int step, std::string_view chain, std::string_view query) {
  constexpr int most_changed = 10;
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

}  // namespace

PairAlignment align_to_query(std::string_view chain, const std::vector<bool>& breaks,
                             std::string_view query) {
  const Traceback table = fill_table(chain, breaks, query);
  std::vector<Block> blocks = trace_back(table);
  // Karlin and Altschul's expectation for these scores, held far under 1 as the gaps are cheaper.
  const double expected =
      0.041 * chain.size() * query.size() * std::exp(-0.267 * table.score / unit);
  PairAlignment alignment{std::vector<int>(query.size(), -1), expected < 1e-5};
  if (blocks.empty()) return alignment;
  if (nearly_identical(blocks, chain, query)) {
    for (Block& block : blocks) block = trimmed_block(block, chain, query);
  }
  Block& head = blocks.front();
  const int before = reach_outwards(head.chain - 1, head.query - 1, -1, chain, query);
  head = {head.chain - before, head.query - before, head.size + before};
  Block& tail = blocks.back();
  tail.size += reach_outwards(tail.chain + tail.size, tail.query + tail.size, 1, chain, query);
  for (const Block& block : blocks) {
    for (int k = 0; k < block.size; ++k) alignment.index_at[block.query + k] = block.chain + k;
  }
  return alignment;
}

}  // namespace contactnet
