#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <contactnet/data/plot.hpp>
#include <contactnet/data/plots/chain_axis.hpp>

namespace contactnet {
namespace {

constexpr std::string_view expected_colour = "#1f5fa8";
constexpr std::string_view plddt_colour = "#e07b1a";
constexpr std::string_view truth_colour = "#c9c9c9";

/// Path data for a curve, broken where a value is missing. A lone value shows as a dash.
std::string curve_path(const std::vector<double>& values, const ChainAxis& chain, const Axis& x,
                       const Axis& y) {
  std::string path;
  const auto joins = [&](int64_t a, int64_t b) {
    return chain.shows(b) && std::isfinite(values[b]) && chain.chains().separation(a, b) == 1;
  };
  for (int64_t i = chain.first(); !values.empty() && i < chain.end(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const double level = y(std::clamp(values[i], 0.0, 1.0));
    path += joins(i, i - 1) ? fmt::format("L{:.2f} {:.2f}", x(i), level)
                            : fmt::format("M{:.2f} {:.2f}H{:.2f}", x(i - 0.4), level, x(i));
    if (!joins(i, i + 1)) path += fmt::format("H{:.2f}", x(i + 0.4));
  }
  return path;
}

std::string bars_path(const std::vector<double>& values, const ChainAxis& chain, const Axis& x,
                      const Axis& y) {
  std::string path;
  for (int64_t i = chain.first(); !values.empty() && i < chain.end(); ++i) {
    if (!(values[i] > 0)) continue;
    const double level = y(std::min(values[i], 1.0));
    path += box_path({x(i - 0.5), level, x(1) - x(0), y(0) - level});
  }
  return path;
}

}  // namespace

std::string plot_residues(std::span<const ResidueFigures> models, const PlotOptions& options) {
  const int64_t length = models.empty() ? 0 : std::ssize(models[0].expected);
  const ChainAxis chain(length, options);
  constexpr double panel_step = 166;
  Box frame{70, 76 + chain.tracks_height(), 900, 112};
  Svg svg(frame.right() + 30, frame.y + panel_step * models.size() + 24, options.title);
  chain.draw_tracks(svg, {frame.x, frame.y - 22, frame.width, 0});
  for (const ResidueFigures& model : models) {
    const auto fits = [&](const std::vector<double>& values) {
      return values.empty() || std::ssize(values) == length;
    };
    if (!fits(model.expected) || !fits(model.plddt) || !fits(model.truth)) {
      throw InputError(model.name, "its figures are not one for each position");
    }
    const Axis x = chain.between(frame.x, frame.right());
    const Axis y{0, 1, frame.bottom(), frame.y};
    svg.text(frame.x, frame.y - 6, model.name, {.bold = true});
    svg.fill_path(bars_path(model.truth, chain, x, y), truth_colour);
    draw_axes(svg, frame, x, y, chain.ticks(x), number_ticks(y, 0.5),
              &model == &models.back() ? "residue" : "");
    if (const int64_t junction = chain.chains().start(1); chain.shows(junction)) {
      svg.line(x(junction - 0.5), frame.y, x(junction - 0.5), frame.bottom(), "#222222");
    }
    svg.stroke_path(curve_path(model.plddt, chain, x, y), plddt_colour, 1.5);
    svg.stroke_path(curve_path(model.expected, chain, x, y), expected_colour, 2);
    frame.y += panel_step;
  }
  const auto any_has = [&](auto member) {
    return std::ranges::any_of(models, [&](auto& model) { return !(model.*member).empty(); });
  };
  Legend legend(svg, frame.x, frame.y - 2);
  legend.add_line(expected_colour, options.score_name);
  if (any_has(&ResidueFigures::plddt))
    legend.add_line(plddt_colour, "pLDDT / 100 (the B-factor column)");
  if (any_has(&ResidueFigures::truth)) legend.add_square(truth_colour, "true, by the native");
  if (chain.has_secondary_structure()) legend.add_secondary_structure();
  return svg.finish();
}

}  // namespace contactnet
