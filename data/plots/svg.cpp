#include <contactnet/data/plots/svg.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace contactnet {
namespace {

constexpr std::string_view ink = "#222222";

/// XML takes neither broken UTF-8 nor control characters, even as references.
std::string escaped(std::string_view words) {
  using nlohmann::json;
  const std::string valid =
      json::parse(json(words).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string text;
  for (size_t k = 0; k < valid.size(); ++k) {
    const char c = valid[k];
    const bool is_non_character =
        valid.compare(k, 3, "\uFFFE") == 0 || valid.compare(k, 3, "\uFFFF") == 0;
    if (is_non_character) {
      k += 2;
    } else if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      text += fmt::format("&#{};", int{c});
    } else {
      text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return text;
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title)
    : markup_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                          R"(viewBox="0 0 {0} {1}" font-family="Helvetica, Arial, sans-serif">)"
                          "\n<title>{2}</title>\n",
                          width, height, escaped(title))) {
  fill({0, 0, width, height}, "white");
  // A long title is set smaller, to stay on the page.
  const int size = static_cast<int>(std::clamp(1.6 * width / (title.size() + 1.0), 8.0, 17.0));
  text(width / 2, 28, title, {.anchor = Anchor::middle, .size = size, .bold = true});
}

void Svg::fill(const Box& box, std::string_view colour) {
  fill_path(box_path(box), colour);
}

void Svg::outline(const Box& box, std::string_view colour) {
  stroke_path(box_path(box), colour, 1);
}

void Svg::line(double x1, double y1, double x2, double y2, std::string_view colour, double width) {
  stroke_path(fmt::format("M{:.2f} {:.2f}L{:.2f} {:.2f}", x1, y1, x2, y2), colour, width);
}

void Svg::text(double x, double y, std::string_view words, const TextStyle& style) {
  constexpr std::string_view anchors[] = {"start", "middle", "end"};
  markup_ += fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}" font-size="{}" fill="{}"{}>{}</text>)svg"
      "\n",
      x, y, style.upright ? " rotate(-90)" : "", anchors[static_cast<int>(style.anchor)],
      style.size, ink, style.bold ? R"( font-weight="bold")" : "", escaped(words));
}

void Svg::fill_path(std::string_view path, std::string_view colour) {
  if (!path.empty()) markup_ += fmt::format("<path fill=\"{}\" d=\"{}\"/>\n", colour, path);
}

void Svg::stroke_path(std::string_view path, std::string_view colour, double width) {
  if (path.empty()) return;
  markup_ += fmt::format("<path fill=\"none\" stroke=\"{}\" stroke-width=\"{:.2f}\" d=\"{}\"/>\n",
                         colour, width, path);
}

std::string box_path(const Box& box) {
  return fmt::format("M{:.2f} {:.2f}h{:.2f}v{:.2f}h{:.2f}z", box.x, box.y, box.width, box.height,
                     -box.width);
}

std::vector<double> Axis::ticks(int wanted, double finest) const {
  const double rough = std::max((high - low) / wanted, finest);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough <= decade       ? 1
                                : rough <= 2 * decade ? 2
                                : rough <= 5 * decade ? 5
                                                      : 10);
  std::vector<double> values;
  for (int k = 0; k <= wanted; ++k) {
    const double value = (std::ceil(low / step) + k) * step;
    if (value <= high + 1e-9 * step) values.push_back(value);
  }
  return values;
}

std::vector<Tick> number_ticks(const Axis& axis, double finest) {
  constexpr double pixels_per_tick = 42;
  std::vector<Tick> ticks;
  const int wanted = std::max(1, static_cast<int>(std::abs(axis.to - axis.from) / pixels_per_tick));
  for (const double value : axis.ticks(wanted, finest))
    ticks.push_back({value, fmt::format("{:g}", value)});
  return ticks;
}

void draw_axes(Svg& svg, const Box& frame, const Axis& x, const Axis& y,
               const std::vector<Tick>& x_ticks, const std::vector<Tick>& y_ticks,
               std::string_view x_name) {
  constexpr std::string_view grid = "#ececec";
  constexpr double tick = 5;
  for (const auto& [value, label] : x_ticks) {
    svg.line(x(value), frame.y, x(value), frame.bottom(), grid);
    svg.line(x(value), frame.bottom(), x(value), frame.bottom() + tick, ink);
    svg.text(x(value), frame.bottom() + 19, label, {Anchor::middle, 12});
  }
  for (const auto& [value, label] : y_ticks) {
    svg.line(frame.x, y(value), frame.right(), y(value), grid);
    svg.line(frame.x - tick, y(value), frame.x, y(value), ink);
    svg.text(frame.x - 8, y(value) + 4, label, {Anchor::end, 12});
  }
  svg.outline(frame, ink);
  svg.text(frame.x + frame.width / 2, frame.bottom() + 39, x_name, {Anchor::middle});
}

}  // namespace contactnet
