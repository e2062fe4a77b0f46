#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace contactnet {

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
};

enum class Anchor { start, middle, end };

struct TextStyle {
  Anchor anchor = Anchor::start;
  int size = 13;
  bool bold = false;
  /// Reading upwards.
  bool upright = false;
};

/// A drawing on white, in pixels from the top left. Colours are SVG's.
class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  void fill(const Box& box, std::string_view colour);
  void outline(const Box& box, std::string_view colour);
  void line(double x1, double y1, double x2, double y2, std::string_view colour, double width = 1);
  /// `y` is the baseline. Any bytes may be given: they stay text.
  void text(double x, double y, std::string_view words, const TextStyle& style = {});
  /// From SVG path data.
  void fill_path(std::string_view path, std::string_view colour);
  void stroke_path(std::string_view path, std::string_view colour, double width);

  std::string finish() const { return markup_ + "</svg>\n"; }

 private:
  std::string markup_;
};

/// Path data for a box.
std::string box_path(const Box& box);

/// Maps values onto pixels.
struct Axis {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;

  double operator()(double value) const {
    return from + (to - from) * (value - low) / (high - low);
  }
  /// Round values in the range, about `wanted` of them and at least `finest` apart.
  std::vector<double> ticks(int wanted, double finest = 0) const;
};

struct Tick {
  double value = 0;
  std::string label;
};

/// Round values, about 42 pixels apart and at least `finest`.
std::vector<Tick> number_ticks(const Axis& axis, double finest);

/// A frame with a grid, tick labels below and to the left, and the name of the horizontal axis.
void draw_axes(Svg& svg, const Box& frame, const Axis& x, const Axis& y,
               const std::vector<Tick>& x_ticks, const std::vector<Tick>& y_ticks,
               std::string_view x_name);

}  // namespace contactnet
