#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/plot.hpp>
#include <contactnet/data/plots/svg.hpp>

namespace contactnet {

/// The query, or a region of it, laid along a picture, with the tracks that run beside it.
class ChainAxis {
 public:
  /// Throws InputError if the options are of another length.
  ChainAxis(int64_t length, const PlotOptions& options);

  int64_t first() const { return first_; }
  int64_t end() const { return end_; }
  bool shows(int64_t position) const { return first_ <= position && position < end_; }
  const ChainLayout& chains() const { return chains_; }
  /// Between two pixels; a position's middle is its value.
  Axis between(double from, double to) const { return {first_ - 0.5, end_ - 0.5, from, to}; }
  std::vector<Tick> ticks(const Axis& axis) const;

  /// The room that draw_tracks needs.
  double tracks_height() const;
  /// Coverage and secondary structure, above a frame.
  void draw_tracks(Svg& svg, const Box& frame) const;
  /// Secondary structure, to the right of a frame.
  void draw_side_track(Svg& svg, const Box& frame) const;
  bool has_secondary_structure() const { return !states_.empty(); }

 private:
  void draw_states(Svg& svg, const Axis& along, double across, bool upright) const;

  int64_t first_ = 0;
  int64_t end_ = 0;
  ChainLayout chains_;
  std::string states_;
  std::vector<float> coverage_;
};

/// A row of keys and their meanings.
class Legend {
 public:
  Legend(Svg& svg, double left, double top) : svg_(svg), key_{left, top, 11, 11} {}

  /// Returns the box in which to draw the key.
  Box add(std::string_view words);
  void add_square(std::string_view colour, std::string_view words) {
    svg_.fill(add(words), colour);
  }
  void add_line(std::string_view colour, std::string_view words);
  void add_secondary_structure();

 private:
  Svg& svg_;
  Box key_;
};

}  // namespace contactnet
