#include <contactnet/train/data/misfolding.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <contactnet/train/data/trace.hpp>

namespace contactnet {
namespace {

constexpr int64_t fewest_points = 16;

int64_t share_of(int64_t count, float least, float most, Random& random) {
  const float share = least * std::pow(most / least, random.uniform());
  return std::max<int64_t>(4, std::lround(share * static_cast<float>(count)));
}

/// Half of them lie at an end of the chain.
Piece random_stretch(int64_t count, int64_t size, Random& random) {
  const int64_t last = count - size;
  const int64_t first = random.chance(0.5F) ? last * random.integer(0, 1) : random.integer(0, last);
  return {first, first + size};
}

void add_pieces(const Piece& stretch, int64_t longest, std::vector<Piece>& pieces, Random& random) {
  for (int64_t first = stretch.first; first < stretch.end;) {
    const int64_t end = std::min(stretch.end, first + random.integer(longest / 4 + 1, longest));
    pieces.push_back({std::exchange(first, end), end});
  }
}

/// Gives a piece the shape of some stretch of the donor, from where it starts.
void graft(Trace& trace, const Piece& piece, const Trace& donor, Random& random) {
  const int64_t size = piece.end - piece.first;
  if (donor.size() < size) return;
  const int64_t start = random.integer(0, donor.size() - size);
  const Point anchor = trace.points[piece.first];
  for (int64_t k = 0; k < size; ++k) {
    for (int axis = 0; axis < 3; ++axis) {
      trace.points[piece.first + k][axis] =
          anchor[axis] + donor.points[start + k][axis] - donor.points[start][axis];
    }
  }
}

std::vector<Spring> backbone_of(const Trace& trace, const ChainLayout& chains) {
  std::vector<Spring> springs;
  for (int64_t a = 0; a < trace.size(); ++a) {
    for (int64_t b = a + 1; b < std::min(a + 3, trace.size()); ++b) {
      if (chains.chain_of(trace.positions[a]) == chains.chain_of(trace.positions[b]))
        springs.push_back({a, b, distance(trace.points[a], trace.points[b]), 6});
    }
  }
  return springs;
}

void add_attractions(const Trace& trace, const Tensor& likely, std::vector<Spring>& springs,
                     Random& random) {
  constexpr float negligible = 0.03F;
  const float eagerness = random.uniform(0.3F, 1.5F);
  const float* chances = likely.data();
  for (int64_t a = 0; a < trace.size(); ++a) {
    for (int64_t b = a + min_separation; b < trace.size(); ++b) {
      const float chance = chances[trace.positions[a] * likely.dim(0) + trace.positions[b]];
      if (chance > negligible && random.chance(eagerness * chance))
        springs.push_back({a, b, 6.5F, 0.5F});
    }
  }
}

void repack(Trace& trace, const NativeContacts& native, const Trace& donor, const Tensor& likely,
            Flaw flaw, Random& random) {
  const int64_t count = trace.size();
  Packing packing{.springs = backbone_of(trace, native.chains),
                  .clearance = random.uniform(4.6F, 5.6F),
                  .compaction = random.uniform(0.5F, 4)};
  if (flaw == Flaw::refolded) {
    add_pieces({0, count}, random.integer(16, 60), packing.pieces, random);
  } else if (flaw == Flaw::unfolded) {
    add_pieces(random_stretch(count, share_of(count, 0.1F, 0.7F, random), random),
               random.integer(3, 24), packing.pieces, random);
    packing.clearance = random.uniform(9, 13);
    packing.compaction = 0;
  } else {
    for (int64_t left = random.integer(1, 3); left > 0; --left) {
      const Piece stretch = random_stretch(count, share_of(count, 0.04F, 0.5F, random), random);
      add_pieces(stretch, random.chance(0.35F) ? 4 * count : random.integer(6, 30), packing.pieces,
                 random);
    }
  }
  if (likely && flaw != Flaw::unfolded && random.chance(0.7F))
    add_attractions(trace, likely, packing.springs, random);
  const float violence = flaw == Flaw::unfolded ? 1.5F : random.uniform(0.1F, 1.2F);
  const float foreign_share = random.chance(0.5F) ? violence * random.uniform(0, 0.5F) : 0;
  for (const Piece& piece : packing.pieces) {
    if (random.chance(foreign_share)) graft(trace, piece, donor, random);
    toss(trace, piece, 2.5F * violence, 14 * violence, random);
  }
  pack(trace, packing);
}

void rethread(Trace& trace, Random& random) {
  const int64_t count = trace.size();
  const bool whole = random.chance(0.5F);
  const auto [first, end] =
      whole ? Piece{0, count} : random_stretch(count, share_of(count, 0.1F, 0.6F, random), random);
  const auto begin = trace.points.begin() + first;
  if (whole && random.chance(0.12F)) return std::reverse(begin, trace.points.end());
  const int64_t most =
      whole && random.chance(0.5F) ? count / 2 : std::min<int64_t>(end - first - 1, 5);
  const int64_t shift = random.integer(1, most);
  std::rotate(begin, begin + (random.chance(0.5F) ? shift : end - first - shift),
              trace.points.begin() + end);
}

/// Moves the points by a field that varies slowly along the chain, and more in some parts.
void drift(Trace& trace, float deviation, Random& random) {
  const int64_t cell = random.integer(3, 12);
  std::vector<Point> knots(trace.size() / cell + 2);
  for (Point& knot : knots) {
    const float scale = deviation * std::exp(0.7F * random.normal());
    for (float& value : knot) value = scale * random.normal();
  }
  for (int64_t k = 0; k < trace.size(); ++k) {
    const float along = static_cast<float>(k % cell) / static_cast<float>(cell);
    for (int axis = 0; axis < 3; ++axis) {
      trace.points[k][axis] += std::lerp(knots[k / cell][axis], knots[k / cell + 1][axis], along) +
                               0.15F * deviation * random.normal();
    }
  }
}

ContactMap map_of_distances(const NativeContacts& native, std::vector<float> distances) {
  ContactMap map{.length = native.length,
                 .complete = true,
                 .distances = std::move(distances),
                 .chains = native.chains};
  for (int i = 0; i < map.length; ++i) {
    for (int j = i + 1; j < map.length; ++j) {
      const float apart = map.distances[i * map.length + j];
      if (apart < contact_distance) map.contacts.push_back({i, j, 1 - apart / 16});
    }
  }
  return map;
}

}  // namespace

ContactMap map_of(const NativeContacts& native) {
  if (!native.distances.empty()) return map_of_distances(native, native.distances);
  ContactMap map{.length = native.length, .complete = true, .chains = native.chains};
  for (int i = 0; i < map.length; ++i) {
    for (int j = i + 1; j < map.length; ++j) {
      if (native.label(i, j) == PairLabel::contact) map.contacts.push_back({i, j, 1});
    }
  }
  return map;
}

NativeContacts native_of(const ContactMap& copy, NativeContacts native) {
  for (size_t pair = 0; pair < copy.distances.size(); ++pair) {
    if (native.labels[pair] == PairLabel::unknown) continue;
    native.labels[pair] =
        copy.distances[pair] < contact_distance ? PairLabel::contact : PairLabel::apart;
  }
  native.distances = copy.distances;
  return native;
}

ContactMap misfold(const NativeContacts& native, const NativeContacts& donor, const Tensor& likely,
                   Flaw flaw, Random& random) {
  Trace trace = trace_of(native);
  if (trace.size() < fewest_points) return map_of(native);
  const Trace foreign = trace_of(donor);
  switch (flaw) {
    case Flaw::none:
      break;
    case Flaw::threaded:
      rethread(trace, random);
      break;
    case Flaw::foreign:
      if (foreign.size() >= trace.size()) {
        graft(trace, {0, trace.size()}, foreign, random);
        break;
      }
      flaw = Flaw::refolded;
      [[fallthrough]];
    case Flaw::moved:
    case Flaw::unfolded:
    case Flaw::refolded:
      repack(trace, native, foreign, likely, flaw, random);
      if (random.chance(0.15F)) rethread(trace, random);
  }
  if (random.chance(0.65F)) drift(trace, 0.15F * std::pow(8.0F, random.uniform()), random);

  std::vector<float> distances(native.length * native.length, NAN);
  for (int64_t a = 0; a < trace.size(); ++a) {
    for (int64_t b = a; b < trace.size(); ++b) {
      const int64_t i = trace.positions[a];
      const int64_t j = trace.positions[b];
      distances[i * native.length + j] = distances[j * native.length + i] =
          distance(trace.points[a], trace.points[b]);
    }
  }
  return map_of_distances(native, std::move(distances));
}

}  // namespace contactnet
