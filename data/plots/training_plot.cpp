#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <contactnet/data/formats/text.hpp>
#include <contactnet/data/plot.hpp>
#include <contactnet/data/plots/svg.hpp>

namespace contactnet {
namespace {

struct Column {
  std::string name;
  /// NaN where an epoch has no finite value.
  std::vector<double> values;
};

std::vector<Column> read_log(Text text) {
  const Line header = *text.next();
  std::vector<Column> columns;
  for (const std::string& name : split_cells(header.text, '\t')) columns.push_back({name});
  if (columns.empty() || columns[0].name != "epoch") {
    text.fail(header.number, "a training log's header must start with epoch and a tab");
  }
  while (const auto line = text.next()) {
    std::vector<std::string> cells = split_cells(line->indented, '\t');
    cells.resize(columns.size());
    if (!parse_integer(cells[0])) text.fail(line->number, "the epoch is not a whole number");
    for (size_t k = 0; k < columns.size(); ++k) {
      const double value = parse_number(cells[k]).value_or(NAN);
      columns[k].values.push_back(std::abs(value) < std::numeric_limits<float>::max() ? value
                                                                                      : NAN);
    }
  }
  return columns;
}

struct Chart {
  std::string name;
  std::vector<const Column*> curves;
};

std::vector<Chart> charts_of(const std::vector<Column>& columns) {
  std::vector<Chart> charts{{"loss"}};
  for (const Column& column : columns) {
    if (std::ranges::all_of(column.values, [](double value) { return std::isnan(value); }))
      continue;
    if (column.name == "train_loss" || column.name == "valid_loss") {
      charts[0].curves.push_back(&column);
    } else if (column.name.starts_with("valid_")) {
      charts.push_back({column.name, {&column}});
    }
  }
  if (charts[0].curves.empty()) charts.erase(charts.begin());
  return charts;
}

/// The columns' range, with a margin, between two pixels.
Axis axis_over(const std::vector<const Column*>& columns, double from, double to) {
  double low = INFINITY;
  double high = -INFINITY;
  for (const Column* column : columns) {
    for (const double value : column->values) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
  }
  const double margin = std::max(0.04 * (high - low), 1e-3 * std::max(std::abs(high), 1e-3));
  return {low - margin, high + margin, from, to};
}

void draw_chart(Svg& svg, const Box& frame, const Column& epochs, const Chart& chart) {
  const Axis x = axis_over({&epochs}, frame.x, frame.right());
  const Axis y = axis_over(chart.curves, frame.bottom(), frame.y);
  svg.text(frame.x, frame.y - 10, chart.name, {.bold = true});
  draw_axes(svg, frame, x, y, number_ticks(x, 1), number_ticks(y, 0), "epoch");
  double key = frame.right() - 190;
  for (const Column* curve : chart.curves) {
    // Okabe and Ito's orange and blue.
    const std::string_view colour = curve->name == "train_loss" ? "#e69f00" : "#0072b2";
    std::string path;
    std::string dots;
    for (size_t k = 0; k < curve->values.size(); ++k) {
      if (std::isnan(curve->values[k])) continue;
      const double across = x(epochs.values[k]);
      const double down = y(curve->values[k]);
      path += fmt::format("{}{:.2f} {:.2f}", path.empty() ? 'M' : 'L', across, down);
      dots += box_path({across - 2, down - 2, 4, 4});
    }
    svg.stroke_path(path, colour, 1.6);
    svg.fill_path(dots, colour);
    if (curve->name == chart.name) continue;
    svg.line(key, frame.y - 14, key + 18, frame.y - 14, colour, 3);
    svg.text(key + 23, frame.y - 10, curve->name, {.size = 12});
    key += 100;
  }
}

}  // namespace

std::string plot_training(std::string_view log, const std::string& name) {
  const Text text(log, name);
  const std::vector<Column> columns = read_log(text);
  const std::vector<Chart> charts = charts_of(columns);
  if (charts.empty()) text.fail("the log has no losses or validation figures to draw yet");
  constexpr Box cell{76, 76, 490, 350};
  const size_t across = std::min<size_t>(charts.size(), charts.size() > 4 ? 3 : 2);
  const size_t down = (charts.size() + across - 1) / across;
  Svg svg(across * cell.width + 10, down * cell.height + 40, name);
  for (size_t k = 0; k < charts.size(); ++k) {
    const size_t row = k / across;
    const Box frame{cell.x + k % across * cell.width, cell.y + row * cell.height, 400, 260};
    draw_chart(svg, frame, columns[0], charts[k]);
  }
  return svg.finish();
}

}  // namespace contactnet
