#include <contactnet/data/selection.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include <contactnet/core/error.hpp>
#include <contactnet/core/numbers.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {
namespace {

/// More pairs than any map has.
constexpr int64_t endless = int64_t{1} << 40;

/// Drops the pairs that score below the best `count`, and returns the lowest score left.
float keep_best(std::vector<Contact>& pairs, int64_t count) {
  std::ranges::nth_element(pairs, pairs.begin() + count - 1, std::greater(), &Contact::score);
  const float lowest = pairs[count - 1].score;
  std::erase_if(pairs, [&](const Contact& pair) { return pair.score < lowest; });
  return lowest;
}

Candidates share_out(std::span<const Contact> ranked, int64_t count) {
  count = std::min(count, std::ssize(ranked));
  if (count <= 0) return {};
  const float last = ranked[count - 1].score;
  const auto tie = std::ranges::lower_bound(ranked, last, std::greater(), &Contact::score);
  const auto end = std::ranges::upper_bound(ranked, last, std::greater(), &Contact::score);
  const int64_t certain = tie - ranked.begin();
  Candidates candidates{{ranked.begin(), end}, std::vector<float>(certain, 1), count};
  candidates.shares.resize(candidates.pairs.size(),
                           static_cast<float>(count - certain) / static_cast<float>(end - tie));
  return candidates;
}

}  // namespace

ListSize ListSize::parse(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "all") return all();
  if (const auto count = number_from<int64_t>(word); count > 0) return pairs(*count);
  if (const size_t at = word.find('l'); at != std::string::npos) {
    const std::string before = word.substr(0, at > 0 && word[at - 1] == '*' ? at - 1 : at);
    const std::string after = word.substr(at + 1);
    const double factor = at == 0 ? 1 : number_from<double>(before).value_or(0);
    const int64_t divisor = after.empty()     ? 1
                            : after[0] == '/' ? number_from<int64_t>(after.substr(1)).value_or(0)
                                              : 0;
    if (factor > 0 && std::isfinite(factor) && divisor > 0) return {factor, divisor};
  }
  throw InputError(
      fmt::format("a list's size must be a positive number, L, L/5, 2L or the like, or all, not {}",
                  excerpt(text)));
}

int64_t ListSize::of(int64_t length) const {
  // So that 0.29L of 100 is 29.
  constexpr double slack = 1e-9;
  const double count = factor * (per_residue ? length : 1) / divisor + slack;
  return static_cast<int64_t>(std::min<double>(count, endless));
}

std::string ListSize::text() const {
  if (!per_residue) return *this == all() ? "all" : fmt::format("{:.0f}", factor);
  return fmt::format("{}L{}", factor == 1 ? "" : fmt::to_string(factor),
                     divisor == 1 ? "" : fmt::format("/{}", divisor));
}

Region Region::parse(std::string_view text) {
  const auto end_of = [](std::string_view word) {
    word = trimmed(word);
    const bool named = !word.empty() && is_letter(word[0]);
    return End{named ? to_upper(word[0]) - 'A' : -1,
               parse_integer(word.substr(named ? 1 : 0)).value_or(0)};
  };
  const size_t dash = text.find('-');
  Region region;
  region.text_ = text;
  region.first_ = end_of(text.substr(0, dash));
  region.last_ = end_of(text.substr(dash + 1));
  if (region.last_.chain < 0) region.last_.chain = region.first_.chain;
  if (dash == std::string_view::npos || region.first_.number < 1 || region.last_.number < 1 ||
      std::tie(region.last_.chain, region.last_.number) <=
          std::tie(region.first_.chain, region.first_.number)) {
    throw InputError(
        fmt::format("a region must be FIRST-LAST, counted from 1, such as 10-80 or B5-B40, not {}",
                    excerpt(text)));
  }
  return region;
}

std::pair<int64_t, int64_t> Region::positions(int64_t length, const ChainLayout& chains) const {
  const auto position = [&](const End& end) {
    if (end.chain >= chains.count()) {
      throw InputError(fmt::format("the region {} names a chain that the query lacks", text_));
    }
    const int64_t start = end.chain < 0 ? 0 : chains.start(end.chain);
    const int64_t size = end.chain < 0 ? length : chains.end(end.chain, length) - start;
    if (end.number > size) {
      throw InputError(fmt::format("the region {} runs past the end of the {}'s {} residues", text_,
                                   end.chain < 0 ? "query" : "chain", size));
    }
    return start + end.number - 1;
  };
  const int64_t first = position(first_);
  return {first, std::max(first, position(last_)) + 1};
}

std::string PairSelection::text() const {
  return fmt::format("top {}, separation {}, region {}", top ? top->text() : "-",
                     separation ? std::to_string(*separation) : "-", region ? region->text() : "-");
}

Candidates Candidates::first(int64_t shorter) const {
  return share_out(pairs, std::min(shorter, count));
}

Candidates candidates_of(const ContactMap& map, const PairSelection& selection,
                         const std::function<bool(const Contact&)>& admits) {
  const auto [first, end] = selection.region ? selection.region->positions(map.length, map.chains)
                                             : std::pair<int64_t, int64_t>(0, endless);
  const ListSize size = selection.top.value_or(map.complete ? ListSize::all() : ListSize());
  const int64_t count = size.of(selection.region ? end - first : map.length);
  if (count <= 0) return {};
  const int separation = selection.separation.value_or(min_separation);
  // Once `best` has been cut back, its worst pair turns most of the rest away.
  std::vector<Contact> best;
  float lowest = -INFINITY;
  int64_t room = 2 * count;
  for (const Contact& pair : map.contacts) {
    if (!(pair.score >= lowest) || map.chains.separation(pair.i, pair.j) < separation) continue;
    if (pair.i < first || pair.j >= end || (admits && !admits(pair))) continue;
    best.push_back(pair);
    if (std::ssize(best) < room) continue;
    lowest = keep_best(best, count);
    room = 2 * std::ssize(best);
  }
  if (std::ssize(best) > count) keep_best(best, count);
  std::ranges::sort(best, [](const Contact& a, const Contact& b) {
    return std::tie(b.score, a.i, a.j) < std::tie(a.score, b.i, b.j);
  });
  return share_out(best, count);
}

ContactMap select_pairs(ContactMap map, const PairSelection& selection) {
  if (selection.empty()) return map;
  Candidates candidates = candidates_of(
      map, {selection.top.value_or(ListSize::all()), selection.separation, selection.region});
  candidates.pairs.resize(candidates.count);
  // A part of a complete map no longer claims to be all of its contacts.
  if (selection.top.value_or(ListSize::all()) != ListSize::all()) map.complete = false;
  map.contacts = std::move(candidates.pairs);
  return map;
}

bool has_one_score(std::span<const Contact> pairs) {
  return !pairs.empty() && std::ranges::all_of(pairs, [&](const Contact& pair) {
    return pair.score == pairs.front().score;
  });
}

}  // namespace contactnet
