#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <contactnet/core/random.hpp>
#include <contactnet/data/native_contacts.hpp>
#include <contactnet/data/structure.hpp>

namespace contactnet {

/// A point for each residue that has coordinates.
struct Trace {
  std::vector<int64_t> positions;
  std::vector<Point> points;

  int64_t size() const { return std::ssize(points); }
};

/// The points that have the native's distances, up to a rotation or a reflection. Empty if they
/// are too few, or flat.
Trace trace_of(const NativeContacts& native);

/// Points `first` to before `end` of a trace, which move as one.
struct Piece {
  int64_t first = 0;
  int64_t end = 0;
};

/// Pulls two points of a trace to within `length` of each other.
struct Spring {
  int64_t a = 0;
  int64_t b = 0;
  float length = 0;
  float strength = 1;
};

struct Packing {
  std::vector<Piece> pieces;
  std::vector<Spring> springs;
  /// How near a piece may come to other points.
  float clearance = 5;
  /// The pull towards the middle.
  float compaction = 0;
};

/// Turns a piece about its centre by about `angle` radians, and moves it by about `distance`.
void toss(Trace& trace, const Piece& piece, float angle, float distance, Random& random);

/// Moves the pieces as rigid bodies until the springs are met and little clashes.
void pack(Trace& trace, const Packing& packing);

}  // namespace contactnet
