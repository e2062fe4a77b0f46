#include <contactnet/data/plots/chain_axis.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace contactnet {
namespace {

constexpr std::string_view helix_colour = "#8e5bb5";
constexpr std::string_view strand_colour = "#e8b422";
constexpr double states_room = 16;
constexpr double coverage_room = 34;

}  // namespace

ChainAxis::ChainAxis(int64_t length, const PlotOptions& options)
    : end_(length),
      chains_(options.chains),
      states_(options.secondary_structure),
      coverage_(options.coverage) {
  if (length < 1) throw InputError("there is nothing to draw for a chain of no residues");
  if (const NativeContacts* native = options.native) {
    if (native->length != length) {
      throw InputError(
          fmt::format("the map has {} positions and the native {}", length, native->length));
    }
    chains_ = native->chains;
    if (states_.empty()) states_ = secondary_structure_of(native->distances, length);
  }
  for (const int64_t size : {std::ssize(states_), std::ssize(coverage_)}) {
    if (size != 0 && size != length)
      throw InputError(fmt::format("a track has {} positions and the map {}", size, length));
  }
  if (options.region) std::tie(first_, end_) = options.region->positions(length, chains_);
}

std::vector<Tick> ChainAxis::ticks(const Axis& axis) const {
  const std::vector<Tick> round = number_ticks(axis, 1);
  const auto step = static_cast<int64_t>(round.size() < 2 ? 1 : round[1].value - round[0].value);
  std::vector<Tick> ticks;
  for (int64_t position = first_; position < end_; ++position) {
    if (chains_.number(position) % step == 0)
      ticks.push_back({1.0 * position, chains_.label(position)});
  }
  return ticks;
}

double ChainAxis::tracks_height() const {
  return (states_.empty() ? 0 : states_room) + (coverage_.empty() ? 0 : coverage_room);
}

void ChainAxis::draw_states(Svg& svg, const Axis& along, double across, bool upright) const {
  for (int64_t start = first_, stop = first_; start < end_; start = stop) {
    while (stop < end_ && states_[stop] == states_[start]) ++stop;
    const char state = states_[start];
    const double thickness = state == 'H' ? 10 : state == 'E' ? 7 : 1;
    const double from = along(start - 0.5);
    const double extent = along(stop - 0.5) - from;
    svg.fill(upright ? Box{across - thickness / 2, from, thickness, extent}
                     : Box{from, across - thickness / 2, extent, thickness},
             state == 'H'   ? helix_colour
             : state == 'E' ? strand_colour
                            : "#999999");
  }
}

void ChainAxis::draw_tracks(Svg& svg, const Box& frame) const {
  const Axis x = between(frame.x, frame.right());
  if (!states_.empty()) draw_states(svg, x, frame.y - states_room / 2, false);
  if (coverage_.empty()) return;
  const Box track{frame.x, frame.y - tracks_height() + 4, frame.width, coverage_room - 6};
  std::string area = fmt::format("M{:.2f} {:.2f}", track.x, track.bottom());
  for (int64_t position = first_; position < end_; ++position) {
    area += fmt::format("V{:.2f}H{:.2f}", track.bottom() - track.height * coverage_[position],
                        x(position + 0.5));
  }
  svg.fill_path(area + fmt::format("V{:.2f}z", track.bottom()), "#b9cfc4");
  svg.outline(track, "#cccccc");
  svg.text(track.x - 6, track.y + 11, "alignment", {Anchor::end, 11});
  svg.text(track.x - 6, track.y + 24, "coverage", {Anchor::end, 11});
}

void ChainAxis::draw_side_track(Svg& svg, const Box& frame) const {
  if (!states_.empty())
    draw_states(svg, between(frame.y, frame.bottom()), frame.right() + states_room / 2, true);
}

Box Legend::add(std::string_view words) {
  const Box key = key_;
  svg_.text(key.right() + 5, key.bottom() - 1, words, {.size = 12});
  key_.x += 30 + 6.1 * words.size();
  return key;
}

void Legend::add_line(std::string_view colour, std::string_view words) {
  const Box key = add(words);
  svg_.line(key.x - 2, key.y + key.height / 2, key.right(), key.y + key.height / 2, colour, 2.5);
}

void Legend::add_secondary_structure() {
  add_square(helix_colour, "helix");
  add_square(strand_colour, "strand");
}

}  // namespace contactnet
