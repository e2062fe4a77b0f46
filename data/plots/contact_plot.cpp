#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/plot.hpp>
#include <contactnet/data/plots/svg.hpp>

namespace contactnet {
namespace {

constexpr std::string_view native_colour = "#555555";
constexpr std::string_view native_shadow = "#d4d4d4";
constexpr std::string_view unresolved_colour = "#f6efe4";
constexpr double left_margin = 70;
constexpr double top_margin = 68;
constexpr double scale_width = 96;
constexpr double bottom_margin = 92;

/// From 0 to 1: orange to deep blue, darker all the way, so that it reads without colour vision.
std::string colour_at(double fraction) {
  constexpr std::array<std::array<double, 3>, 4> stops = {
      {{245, 170, 40}, {205, 100, 85}, {115, 60, 150}, {15, 25, 115}}};
  const double place = std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  std::string colour = "#";
  for (size_t channel = 0; channel < 3; ++channel) {
    const double level = std::lerp(stops[below][channel], stops[below + 1][channel], place - below);
    colour += fmt::format("{:02x}", std::lround(level));
  }
  return colour;
}

/// Probabilities are shown from 0 to 1, other scores over their own range.
Axis score_scale(std::span<const Contact> pairs) {
  if (pairs.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(pairs, {}, &Contact::score);
  if (lowest.score >= 0 && highest.score <= 1) return {};
  if (lowest.score == highest.score)
    return {std::min(0.0F, lowest.score), std::max(0.0F, lowest.score)};
  return {lowest.score, highest.score};
}

std::string cross_path(const Box& box) {
  return fmt::format("M{0:.2f} {1:.2f}L{2:.2f} {3:.2f}M{0:.2f} {3:.2f}L{2:.2f} {1:.2f}", box.x,
                     box.y, box.right(), box.bottom());
}

/// One map, with its axes and colour scale.
class Panel {
 public:
  Panel(Svg& svg, double left, int64_t length, const NativeContacts* native)
      : svg_(svg),
        length_(length),
        native_(native),
        frame_{left + left_margin, top_margin, side(length), side(length)},
        x_{0.5, length + 0.5, frame_.x, frame_.right()},
        y_{0.5, length + 0.5, frame_.y, frame_.bottom()} {
    if (length < 1) throw InputError("there is nothing to draw for a chain of no residues");
    if (native != nullptr && native->length != length) {
      throw InputError(
          fmt::format("the map has {} positions and the native {}", length, native->length));
    }
  }

  static double side(int64_t length) {
    return std::clamp(static_cast<double>(length), 600.0, 1000.0);
  }
  static double width(int64_t length) { return left_margin + side(length) + scale_width; }
  static double height(int64_t length) { return top_margin + side(length) + bottom_margin; }

  void draw(std::span<const Contact> pairs, std::string_view name, std::string_view score_name) {
    svg_.text(frame_.x + frame_.width / 2, frame_.y - 12, caption(pairs, name), {Anchor::middle});
    if (native_ != nullptr) draw_unresolved();
    draw_axes(svg_, frame_, x_, y_, 1, 1, "residue");
    svg_.text(frame_.x - 48, frame_.y + frame_.height / 2, "residue",
              {.anchor = Anchor::middle, .upright = true});
    svg_.line(frame_.x, frame_.y, frame_.right(), frame_.bottom(), "#999999");
    if (native_ != nullptr) draw_native();
    const Axis scale = score_scale(pairs);
    draw_candidates(pairs, scale);
    draw_scale(scale, score_name);
    if (native_ != nullptr) draw_legend();
  }

 private:
  /// The square at a row and a column. On a long chain it is wider than a residue, to be seen.
  Box mark(int64_t row, int64_t column) const {
    const double size = std::max(0.9 * frame_.width / length_, 3.0);
    return {x_(column + 1) - size / 2, y_(row + 1) - size / 2, size, size};
  }

  std::string caption(std::span<const Contact> pairs, std::string_view name) const {
    std::string count = fmt::format("{}{} pairs", name, pairs.size());
    if (native_ == nullptr) return count;
    const Accuracy accuracy = judge_pairs(pairs, *native_, {"any", 1});
    if (accuracy.pairs == 0) return count;
    return fmt::format("{}; {} of {} are true contacts (precision {:.2f})", count, accuracy.correct,
                       accuracy.pairs, accuracy.precision());
  }

  bool is_unresolved(int64_t i) const {
    return !native_->distances.empty() && native_->label(i, i) == PairLabel::unknown;
  }

  void draw_unresolved() {
    std::string bands;
    for (int64_t first = 0, end = 0; first < length_; first = end + 1) {
      for (end = first; end < length_ && is_unresolved(end);) ++end;
      if (end == first) continue;
      const double extent = x_(end) - x_(first);
      bands += box_path({x_(first + 0.5), frame_.y, extent, frame_.height});
      bands += box_path({frame_.x, y_(first + 0.5), frame_.width, extent});
    }
    svg_.fill_path(bands, unresolved_colour);
  }

  void draw_native() {
    std::string above;
    std::string below;
    for (int64_t i = 0; i < length_; ++i) {
      for (int64_t j = i + min_separation; j < length_; ++j) {
        if (native_->label(i, j) != PairLabel::contact) continue;
        above += box_path(mark(i, j));
        below += box_path(mark(j, i));
      }
    }
    svg_.fill_path(above, native_colour);
    svg_.fill_path(below, native_shadow);
  }

  /// One path for each shade keeps a map of a million pairs small, and puts the best on top.
  void draw_candidates(std::span<const Contact> pairs, const Axis& scale) {
    constexpr size_t shades = 64;
    std::array<std::string, shades> squares;
    std::array<std::string, shades> crosses;
    for (const auto& [i, j, score] : pairs) {
      if (!std::isfinite(score)) throw InputError("a score to draw is not finite");
      const size_t shade = std::lround(scale(score) * (shades - 1));
      if (native_ != nullptr && native_->label(i, j) == PairLabel::apart) {
        crosses[shade] += cross_path(mark(j, i));
      } else {
        squares[shade] += box_path(mark(j, i));
        if (native_ == nullptr) squares[shade] += box_path(mark(i, j));
      }
    }
    for (size_t shade = 0; shade < shades; ++shade) {
      const std::string colour = colour_at(shade / (shades - 1.0));
      svg_.stroke_path(crosses[shade], colour, std::clamp(mark(0, 0).width / 4, 0.8, 2.5));
      svg_.fill_path(squares[shade], colour);
    }
  }

  void draw_scale(const Axis& scale, std::string_view name) {
    constexpr int steps = 60;
    const Box bar{frame_.right() + 16, frame_.y, 14, 240};
    for (int step = 0; step < steps; ++step) {
      const double top = bar.height * step / steps;
      svg_.fill({bar.x, bar.y + top, bar.width, bar.height - top},
                colour_at(1 - step / (steps - 1.0)));
    }
    const Axis along{scale.low, scale.high, bar.bottom(), bar.y};
    for (const double value : along.ticks(5)) {
      svg_.line(bar.right(), along(value), bar.right() + 3, along(value), native_colour);
      svg_.text(bar.right() + 6, along(value) + 4, fmt::format("{:.3g}", value), {.size = 12});
    }
    svg_.text(bar.right() + 54, bar.y + bar.height / 2, name,
              {.anchor = Anchor::middle, .upright = true});
  }

  void draw_legend() {
    Box key{frame_.x, frame_.bottom() + 60, 11, 11};
    const auto label = [&](std::string_view words) {
      svg_.text(key.right() + 6, key.bottom(), words, {.size = 12});
      key.x += 36 + 5.8 * words.size();
    };
    svg_.fill(key, native_colour);
    label("native contact");
    svg_.fill(key, native_shadow);
    label("native, not listed");
    svg_.fill(key, colour_at(0.8));
    label("candidate");
    svg_.stroke_path(cross_path(key), colour_at(0.8), 2);
    label("false candidate");
    svg_.fill(key, unresolved_colour);
    label("unresolved");
  }

  Svg& svg_;
  int64_t length_;
  const NativeContacts* native_;
  Box frame_;
  Axis x_;
  Axis y_;
};

}  // namespace

std::string plot_contacts(int64_t length, std::span<const Contact> candidates,
                          const PlotOptions& options) {
  Svg svg(Panel::width(length), Panel::height(length), options.title);
  Panel(svg, 0, length, options.native).draw(candidates, "", options.score_name);
  return svg.finish();
}

std::string plot_refinement(const ContactMap& rough, const ContactMap& refined, int64_t count,
                            const PlotOptions& options) {
  const int64_t length = std::max(rough.length, refined.length);
  Svg svg(2 * Panel::width(length), Panel::height(length), options.title);
  Panel(svg, 0, length, options.native).draw(top_contacts(rough, count), "Rough: ", "score");
  Panel(svg, Panel::width(length), length, options.native)
      .draw(top_contacts(refined, count), "Refined: ", options.score_name);
  return svg.finish();
}

}  // namespace contactnet
