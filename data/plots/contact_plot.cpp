#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/plot.hpp>
#include <contactnet/data/plots/chain_axis.hpp>

namespace contactnet {
namespace {

constexpr std::string_view native_colour = "#555555";
constexpr std::string_view native_shadow = "#dadada";
constexpr std::string_view unresolved_colour = "#f6efe4";
constexpr double left_margin = 70;
constexpr double top_margin = 64;
constexpr double scale_width = 120;
constexpr double bottom_margin = 84;

/// Colours from 0 to 1, darker all the way, so that they read without colour vision.
using Ramp = std::array<std::array<double, 3>, 3>;
constexpr Ramp plain_ramp = {{{245, 175, 50}, {175, 70, 130}, {15, 25, 115}}};
constexpr Ramp true_ramp = {{{110, 180, 230}, {35, 110, 190}, {10, 30, 105}}};
constexpr Ramp false_ramp = {{{250, 150, 80}, {235, 70, 40}, {175, 0, 15}}};

std::string colour_at(const Ramp& ramp, double fraction) {
  const double place = std::clamp(fraction, 0.0, 1.0) * (ramp.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), ramp.size() - 2);
  std::string colour = "#";
  for (size_t channel = 0; channel < 3; ++channel) {
    const double level = std::lerp(ramp[below][channel], ramp[below + 1][channel], place - below);
    colour += fmt::format("{:02x}", std::lround(level));
  }
  return colour;
}

/// The range of the scores shown, less the top few, which would press the rest into one shade.
Axis score_scale(std::span<const Contact> pairs) {
  std::vector<double> scores;
  for (const Contact& pair : pairs) {
    if (!std::isfinite(pair.score)) throw InputError("a score to draw is not finite");
    scores.push_back(pair.score);
  }
  if (scores.empty()) return {};
  std::ranges::sort(scores);
  const double high = scores[scores.size() - 1 - scores.size() / 20];
  if (high > scores.front()) return {scores.front(), high};
  return scores.back() > high ? Axis{high, scores.back()}
                              : Axis{high - std::max(1.0, std::abs(high)), high};
}

std::string cross_path(const Box& box) {
  return fmt::format("M{0:.2f} {1:.2f}L{2:.2f} {3:.2f}M{0:.2f} {3:.2f}L{2:.2f} {1:.2f}", box.x,
                     box.y, box.right(), box.bottom());
}

/// One map, with its axes and colour scale.
class Panel {
 public:
  Panel(Svg& svg, double left, const ChainAxis& chain, const NativeContacts* native)
      : svg_(svg),
        chain_(chain),
        native_(native),
        frame_{left + left_margin, top_margin + chain.tracks_height(), side(chain), side(chain)},
        x_(chain.between(frame_.x, frame_.right())),
        y_(chain.between(frame_.y, frame_.bottom())) {}

  static double side(const ChainAxis& chain) {
    return std::clamp(static_cast<double>(chain.end() - chain.first()), 600.0, 1000.0);
  }
  static double width(const ChainAxis& chain) { return left_margin + side(chain) + scale_width; }
  static double height(const ChainAxis& chain) {
    return top_margin + chain.tracks_height() + side(chain) + bottom_margin;
  }

  void draw(std::span<const Contact> all_pairs, std::string_view name,
            std::string_view score_name) {
    std::vector<Contact> pairs(all_pairs.begin(), all_pairs.end());
    std::erase_if(
        pairs, [&](const Contact& pair) { return !chain_.shows(pair.i) || !chain_.shows(pair.j); });
    svg_.text(frame_.x + frame_.width / 2, top_margin - 12, caption(pairs, name), {Anchor::middle});
    if (native_ != nullptr) draw_unresolved();
    draw_frame();
    if (native_ != nullptr) draw_native();
    const Axis scale = score_scale(pairs);
    draw_candidates(pairs, scale);
    draw_scale(scale, score_name);
    draw_legend();
  }

 private:
  /// The square at a row and a column. On a long chain it is wider than a residue, to be seen.
  Box mark(int64_t row, int64_t column, double least = 3) const {
    const double size = std::max(0.9 * (x_(1) - x_(0)), least);
    return {x_(column) - size / 2, y_(row) - size / 2, size, size};
  }

  std::string caption(std::span<const Contact> pairs, std::string_view name) const {
    std::string count = fmt::format("{}{} pairs", name, pairs.size());
    if (native_ == nullptr) return count;
    const Accuracy accuracy = judge_pairs(pairs, *native_, {"any", 1});
    if (accuracy.pairs == 0) return count;
    return fmt::format("{}; {} of {} are true contacts (precision {:.2f})", count, accuracy.correct,
                       accuracy.pairs, accuracy.precision());
  }

  void draw_frame() {
    draw_axes(svg_, frame_, x_, y_, chain_.ticks(x_), chain_.ticks(y_), "residue");
    svg_.text(frame_.x - 50, frame_.y + frame_.height / 2, "residue",
              {.anchor = Anchor::middle, .upright = true});
    svg_.line(frame_.x, frame_.y, frame_.right(), frame_.bottom(), "#999999");
    if (const int64_t junction = chain_.chains().start(1); chain_.shows(junction)) {
      svg_.line(x_(junction - 0.5), frame_.y, x_(junction - 0.5), frame_.bottom(), "#222222");
      svg_.line(frame_.x, y_(junction - 0.5), frame_.right(), y_(junction - 0.5), "#222222");
    }
    chain_.draw_tracks(svg_, frame_);
    chain_.draw_side_track(svg_, frame_);
  }

  bool is_unresolved(int64_t i) const {
    return !native_->distances.empty() && native_->label(i, i) == PairLabel::unknown;
  }

  void draw_unresolved() {
    std::string bands;
    for (int64_t first = chain_.first(), end = 0; first < chain_.end(); first = end + 1) {
      for (end = first; end < chain_.end() && is_unresolved(end);) ++end;
      if (end == first) continue;
      const double extent = x_(end) - x_(first);
      bands += box_path({x_(first - 0.5), frame_.y, extent, frame_.height});
      bands += box_path({frame_.x, y_(first - 0.5), frame_.width, extent});
    }
    svg_.fill_path(bands, unresolved_colour);
  }

  void draw_native() {
    std::string above;
    std::string below;
    for (int64_t i = chain_.first(); i < chain_.end(); ++i) {
      for (int64_t j = i + 1; j < chain_.end(); ++j) {
        if (native_->label(i, j) != PairLabel::contact ||
            chain_.chains().separation(i, j) < min_separation)
          continue;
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
    std::string unjudged;
    for (const auto& [i, j, score] : pairs) {
      const size_t shade = std::lround(std::min(scale(score), 1.0) * (shades - 1));
      if (native_ == nullptr) {
        squares[shade] += box_path(mark(j, i)) + box_path(mark(i, j));
      } else if (native_->label(i, j) == PairLabel::contact) {
        squares[shade] += box_path(mark(j, i, 4));
      } else if (native_->label(i, j) == PairLabel::apart) {
        crosses[shade] += cross_path(mark(j, i, 4.5));
      } else {
        unjudged += box_path(mark(j, i));
      }
    }
    svg_.stroke_path(unjudged, native_colour, 0.7);
    for (size_t shade = 0; shade < shades; ++shade) {
      const double level = shade / (shades - 1.0);
      svg_.fill_path(squares[shade], colour_at(native_ == nullptr ? plain_ramp : true_ramp, level));
      svg_.stroke_path(crosses[shade], colour_at(false_ramp, level),
                       std::clamp(mark(0, 0).width / 4, 1.3, 2.5));
    }
  }

  void draw_bar(const Box& bar, const Ramp& ramp) {
    constexpr int steps = 60;
    for (int step = 0; step < steps; ++step) {
      const double top = bar.height * step / steps;
      svg_.fill({bar.x, bar.y + top, bar.width, bar.height - top},
                colour_at(ramp, 1 - step / (steps - 1.0)));
    }
  }

  void draw_scale(const Axis& scale, std::string_view name) {
    const Box bar{frame_.right() + 26, frame_.y, 18, 240};
    draw_bar(bar, native_ == nullptr ? plain_ramp : true_ramp);
    if (native_ != nullptr)
      draw_bar({bar.x + bar.width / 2, bar.y, bar.width / 2, bar.height}, false_ramp);
    const Axis along{scale.low, scale.high, bar.bottom(), bar.y};
    for (const double value : along.ticks(6)) {
      svg_.line(bar.right(), along(value), bar.right() + 3, along(value), native_colour);
      svg_.text(bar.right() + 6, along(value) + 4, fmt::format("{:.4g}", value + 0.0),
                {.size = 12});
    }
    svg_.text(bar.right() + 60, bar.y + bar.height / 2, name,
              {.anchor = Anchor::middle, .upright = true});
  }

  void draw_legend() {
    Legend legend(svg_, frame_.x, frame_.bottom() + 56);
    if (native_ != nullptr) {
      legend.add_square(colour_at(true_ramp, 0.6), "true");
      svg_.stroke_path(cross_path(legend.add("false")), colour_at(false_ramp, 0.6), 2);
      legend.add_square(native_shadow, "missed");
      legend.add_square(native_colour, "native");
      legend.add_square(unresolved_colour, "unresolved");
      svg_.outline(legend.add("cannot be judged"), native_colour);
    }
    if (chain_.has_secondary_structure()) legend.add_secondary_structure();
  }

  Svg& svg_;
  const ChainAxis& chain_;
  const NativeContacts* native_;
  Box frame_;
  Axis x_;
  Axis y_;
};

}  // namespace

std::string plot_contacts(int64_t length, std::span<const Contact> candidates,
                          const PlotOptions& options) {
  const ChainAxis chain(length, options);
  Svg svg(Panel::width(chain), Panel::height(chain), options.title);
  Panel(svg, 0, chain, options.native).draw(candidates, "", options.score_name);
  return svg.finish();
}

std::string plot_refinement(const ContactMap& rough, const ContactMap& refined, int64_t count,
                            const PlotOptions& options) {
  PlotOptions with_chains = options;
  if (refined.chains.count() > 1) with_chains.chains = refined.chains;
  const ChainAxis chain(std::max(rough.length, refined.length), with_chains);
  const auto best = [&](const ContactMap& map) {
    return select_pairs(map, {.top = ListSize::pairs(count),
                              .separation = options.separation,
                              .region = options.region})
        .contacts;
  };
  Svg svg(2 * Panel::width(chain), Panel::height(chain), options.title);
  Panel(svg, 0, chain, options.native).draw(best(rough), "Rough: ", "score");
  Panel(svg, Panel::width(chain), chain, options.native)
      .draw(best(refined), "Refined: ", options.score_name);
  return svg.finish();
}

}  // namespace contactnet
