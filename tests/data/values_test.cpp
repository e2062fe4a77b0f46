#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <cmath>
#include <functional>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/structure.hpp>
#include "tests/data/reading.hpp"

namespace contactnet {
namespace {

using Value = std::function<double(int, int, double)>;

/// A self-avoiding walk in a sphere, which is as compact as a protein.
class Fold {
 public:
  explicit Fold(int seed) {
    Random random{seed};
    for (int failures = 0; std::ssize(points_) < length; ++failures) {
      const Point step{random.normal(), random.normal(), random.normal()};
      Point next = points_.back();
      for (size_t axis = 0; axis < 3; ++axis) next[axis] += 3.8F * step[axis] / distance(step, {});
      const auto clashes = [&](const Point& point) { return distance(point, next) < 4.5F; };
      if (distance(next, {}) < 16 && std::none_of(points_.begin(), points_.end() - 1, clashes)) {
        points_.push_back(next);
      } else if (failures % 50 == 49 && points_.size() > 1) {
        points_.pop_back();
      }
    }
  }

  std::string matrix(const Value& value) const {
    std::string text;
    for (int k = 0; k < length * length; ++k) {
      text += fmt::format("{:.4f}{}", at(k / length, k % length, value),
                          (k + 1) % length == 0 ? '\n' : ' ');
    }
    return text;
  }

  /// Without the pairs whose value is 0.
  std::string list(const Value& value) const {
    std::string text;
    for (int i = 0; i < length; ++i) {
      for (int j = i + 1; j < length; ++j) {
        if (at(i, j, value) != 0)
          text += fmt::format("{} {} {:.4f}\n", i + 1, j + 1, at(i, j, value));
      }
    }
    return text;
  }

  /// Whether the map's best pair is a contact, and no farther than its last.
  bool ranks_closest_first(const ContactMap& map) const {
    const std::vector<Contact> top = top_contacts(map, 10, 12);
    const auto apart = [&](const Contact& pair) {
      return distance(points_[pair.i], points_[pair.j]);
    };
    return apart(top.at(0)) < 8 && apart(top.front()) <= apart(top.back());
  }

  static constexpr int length = 70;

 private:
  double at(int i, int j, const Value& value) const {
    return value(i, j, distance(points_[i], points_[j]));
  }

  std::vector<Point> points_{{}};
};

double plain(int, int, double apart) {
  return apart;
}

}  // namespace

TEST_CASE("distances are found in either unit, however they are capped, banded or masked") {
  const Value kinds[] = {plain,
                         [](int, int, double d) { return std::min(d, 12.0); },
                         [](int, int, double d) { return d < 20 ? d : INFINITY; },
                         [](int i, int j, double d) { return std::abs(i - j) < 6 ? 0 : d; },
                         [](int i, int j, double d) { return std::min(i, j) < 9 ? 0 : d; },
                         [](int i, int j, double d) { return std::min(i, j) < 9 ? -1 : d; }};
  for (int seed = 0; seed < 3; ++seed) {
    const Fold fold(seed);
    for (const Value& kind : kinds) {
      for (const double unit : {1.0, 0.1}) {
        INFO("seed " << seed << ", kind " << &kind - kinds << ", unit " << unit);
        const ContactMap map = parse_contact_map(
            fold.matrix([&](int i, int j, double d) { return unit * kind(i, j, d); }), "f");
        CHECK(map.complete);
        CHECK(fold.ranks_closest_first(map));
        CHECK(top_contacts(map, 1, 12)[0].score == Catch::Approx(1 - 4.7 / 16).margin(0.04));
      }
    }
    CHECK(parse_contact_map(fold.list(plain), "f").contacts ==
          parse_contact_map(fold.matrix(plain), "f").contacts);
  }
}

TEST_CASE("scores on any scale stay scores") {
  const Fold fold(4);
  const Value kinds[] = {[](int, int, double d) { return std::exp(-d / 4); },
                         [](int, int, double d) { return 100 * std::exp(-d / 4); },
                         [](int, int, double d) { return -d; },
                         [](int i, int j, double d) { return std::abs(i - j) < 6 ? 0 : 30 / d; }};
  for (const Value& kind : kinds) {
    for (const std::string& text : {fold.matrix(kind), fold.list(kind)}) {
      const ContactMap map = parse_contact_map(text, "f");
      CHECK_FALSE(map.complete);
      CHECK(fold.ranks_closest_first(map));
    }
  }
}

TEST_CASE("values that may run either way are refused, until a name or --values says") {
  const Fold fold(5);
  const std::string close =
      fold.list([](int i, int j, double d) { return j - i >= 6 && d < 8 ? d : 0; });
  const std::string errors =
      fold.matrix([](int i, int j, double d) { return 0.25 + d * (i < j ? 0.2 : 0.3); });
  const std::string inverted =
      fold.matrix([](int, int, double d) { return 1 / (1 + std::exp(10 - d)); });
  for (const std::string& text : {close, errors, inverted}) {
    CHECK_REFUSED(parse_contact_map(text, "f"), "--values");
    CHECK(fold.ranks_closest_first(parse_contact_map(text, "f", {.values = Values::ranks})));
  }
  CHECK(parse_contact_map(close, "f", {.values = Values::distances}).complete);
  for (const std::string header :
       {"resi resj distance", "a b dist_A", "i j rank", "i j p-value", "i j Energy"}) {
    CHECK(fold.ranks_closest_first(parse_contact_map(fmt::format("{}\n{}", header, close), "f")));
  }
  CHECK_REFUSED(parse_contact_map("i j pae\n" + close, "f"), "predicted errors");
  CHECK_REFUSED(parse_contact_map("i j score\n" + fold.list(plain), "f"), "--values");
  CHECK(parse_contact_map("i j d\n1 9 12\n1 9 4\n", "f").contacts.at(0).score == 0.75F);
}

}  // namespace contactnet
