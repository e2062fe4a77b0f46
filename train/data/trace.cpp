#include <contactnet/train/data/trace.hpp>

#include <algorithm>
#include <cmath>

namespace contactnet {
namespace {

Point operator+(const Point& a, const Point& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
Point operator*(float factor, const Point& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
Point operator-(const Point& a, const Point& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
float dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
Point at_most(float length, const Point& a) {
  return std::min(1.0F, length / std::sqrt(dot(a, a) + 1e-12F)) * a;
}

Point centre_of(const Trace& trace, const Piece& piece) {
  Point sum{};
  for (int64_t k = piece.first; k < piece.end; ++k) sum = sum + trace.points[k];
  return 1 / static_cast<float>(piece.end - piece.first) * sum;
}

/// `turn` lies along the axis, and its length is the angle (Rodrigues' formula).
void move(Trace& trace, const Piece& piece, const Point& turn, const Point& shift) {
  const Point centre = centre_of(trace, piece);
  const float angle = std::sqrt(dot(turn, turn) + 1e-12F);
  const Point axis = 1 / angle * turn;
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  for (int64_t k = piece.first; k < piece.end; ++k) {
    const Point arm = trace.points[k] - centre;
    trace.points[k] = centre + shift + cosine * arm + sine * cross(axis, arm) +
                      (1 - cosine) * dot(axis, arm) * axis;
  }
}

/// Sums the pulls on a piece into the move that would best satisfy them.
struct Pulls {
  Point centre;
  Point force{};
  Point torque{};
  float stiffness = 1;
  float inertia = 30;

  void add(const Point& at, const Point& wanted_move, float strength) {
    const Point arm = at - centre;
    force = force + strength * wanted_move;
    torque = torque + strength * cross(arm, wanted_move);
    stiffness += strength;
    inertia += strength * dot(arm, arm);
  }
};

void add_clashes(const Trace& trace, const Piece& piece, float clearance, Pulls& pulls) {
  float reach = 0;
  for (int64_t k = piece.first; k < piece.end; ++k)
    reach = std::max(reach, distance(trace.points[k], pulls.centre));
  reach += clearance;
  for (int64_t other = 0; other < trace.size(); ++other) {
    const Point offset = trace.points[other] - pulls.centre;
    if ((other >= piece.first && other < piece.end) || dot(offset, offset) > reach * reach)
      continue;
    for (int64_t k = piece.first; k < piece.end; ++k) {
      const Point apart = trace.points[k] - trace.points[other];
      const float square = dot(apart, apart) + 1e-3F;
      if (square >= clearance * clearance || std::abs(k - other) < 4) continue;
      pulls.add(trace.points[k], (clearance / std::sqrt(square) - 1) * apart, 2);
    }
  }
}

}  // namespace

// Classical scaling, by a pivoted Cholesky factorisation of the points' dot products.
Trace trace_of(const NativeContacts& native) {
  Trace trace;
  for (int64_t i = 0; i < native.length && !native.distances.empty(); ++i) {
    const auto row = native.distances.begin() + i * native.length;
    if (std::any_of(row, row + native.length, [](float d) { return d > 0; }))
      trace.positions.push_back(i);
  }
  const int64_t count = std::ssize(trace.positions);
  const auto square = [&](int64_t a, int64_t b) {
    const float d = native.distances[trace.positions[a] * native.length + trace.positions[b]];
    return a == b ? 0 : d * d;
  };
  trace.points.resize(count);
  for (int axis = 0; axis < 3; ++axis) {
    const auto unexplained = [&](int64_t a, int64_t b) {
      return (square(0, a) + square(0, b) - square(a, b)) / 2 -
             dot(trace.points[a], trace.points[b]);
    };
    int64_t pivot = 0;
    for (int64_t k = 0; k < count; ++k) {
      if (unexplained(k, k) > unexplained(pivot, pivot)) pivot = k;
    }
    if (count == 0 || !(unexplained(pivot, pivot) > 1)) return {};
    const float root = std::sqrt(unexplained(pivot, pivot));
    std::vector<float> coordinates(count);
    for (int64_t k = 0; k < count; ++k) coordinates[k] = unexplained(k, pivot) / root;
    for (int64_t k = 0; k < count; ++k) trace.points[k][axis] = coordinates[k];
  }
  return trace;
}

void toss(Trace& trace, const Piece& piece, float angle, float distance, Random& random) {
  const auto any = [&](float length) {
    return length / std::sqrt(3.0F) * Point{random.normal(), random.normal(), random.normal()};
  };
  const Point turn = any(angle);
  move(trace, piece, turn, any(distance));
}

void pack(Trace& trace, const Packing& packing) {
  constexpr int rounds = 60;
  for (int round = 0; round < rounds; ++round) {
    // Pieces pass through each other at first, and weak pulls fade so that clashes end last.
    const float progress = static_cast<float>(round) / rounds;
    const float urge = std::min(1.0F, 3.3F * (1 - progress));
    const Point middle = centre_of(trace, {0, trace.size()});
    for (const Piece& piece : packing.pieces) {
      Pulls pulls{centre_of(trace, piece)};
      const auto holds = [&](int64_t k) { return k >= piece.first && k < piece.end; };
      for (const Spring& spring : packing.springs) {
        if (holds(spring.a) == holds(spring.b)) continue;
        const Point& own = trace.points[holds(spring.a) ? spring.a : spring.b];
        const Point apart = trace.points[holds(spring.a) ? spring.b : spring.a] - own;
        const float slack = 1 - spring.length / std::sqrt(dot(apart, apart) + 1e-3F);
        if (slack > 0)
          pulls.add(own, at_most(4, slack * apart),
                    spring.strength * (spring.strength < 1 ? urge : 1));
      }
      if (progress > 0.2F) add_clashes(trace, piece, packing.clearance, pulls);
      pulls.add(pulls.centre, at_most(2, middle - pulls.centre), packing.compaction * urge);
      move(trace, piece, at_most(0.35F, 1.5F / pulls.inertia * pulls.torque),
           1.3F / pulls.stiffness * pulls.force);
    }
  }
}

}  // namespace contactnet
