#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <contactnet/core/random.hpp>

namespace contactnet::study {

/// "figure (low to high)", where `figure` maps a sample of the targets to a number.
template <typename Target, typename Figure>
std::string with_interval(const std::vector<const Target*>& targets, const Figure& figure) {
  if (targets.empty()) return "";
  Random random{1};
  std::vector<double> values;
  std::vector<const Target*> sample(targets.size());
  for (int draw = 0; draw < 1000; ++draw) {
    for (const Target*& target : sample) target = random.pick(targets);
    if (const double value = figure(sample); !std::isnan(value)) values.push_back(value);
  }
  if (values.empty()) return "";
  std::ranges::sort(values);
  return fmt::format("{:.3f} ({:.2f} to {:.2f})", figure(targets), values[values.size() / 40],
                     values[values.size() - 1 - values.size() / 40]);
}

inline std::string mean_with_interval(const std::vector<double>& values) {
  std::vector<const double*> all(values.size());
  std::ranges::transform(values, all.begin(), [](const double& value) { return &value; });
  return with_interval(all, [](const std::vector<const double*>& sample) {
    double sum = 0;
    for (const double* value : sample) sum += *value;
    return sum / static_cast<double>(sample.size());
  });
}

/// Rows of values, printed as their means in the order in which they were first named.
class Table {
 public:
  std::vector<double>& operator[](const std::string& name) {
    if (!rows_.contains(name)) order_.push_back(name);
    return rows_[name];
  }

  void print() const {
    fmt::print("| figure | count | mean | largest |\n|---|---|---|---|\n");
    for (const std::string& name : order_) {
      std::vector<double> values = rows_.at(name);
      std::erase_if(values, [](double value) { return std::isnan(value); });
      if (values.empty()) continue;
      fmt::print("| {} | {} | {} | {:.2f} |\n", name, values.size(), mean_with_interval(values),
                 std::ranges::max(values));
    }
  }

 private:
  std::map<std::string, std::vector<double>> rows_;
  std::vector<std::string> order_;
};

struct DepthGroup {
  const char* name;
  double least;
  double beyond;
};

inline constexpr std::array<DepthGroup, 4> depth_groups = {{{"all", 0, 1e9},
                                                            {"Neff under 100", 0, 100},
                                                            {"Neff 100 to 1,000", 100, 1000},
                                                            {"Neff over 1,000", 1000, 1e9}}};

template <typename Target>
std::vector<const Target*> in_group(const std::vector<Target>& targets, const DepthGroup& group) {
  std::vector<const Target*> chosen;
  for (const Target& target : targets) {
    if (target.neff >= group.least && target.neff < group.beyond) chosen.push_back(&target);
  }
  return chosen;
}

}  // namespace contactnet::study
