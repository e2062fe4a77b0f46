#include <contactnet/train/config.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <type_traits>

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet {

/// Flattens YAML into a config's entries.
class ConfigLoader {
 public:
  ConfigLoader(Config& config, bool from_file) : config_(config), from_file_(from_file) {}

  void add(const std::string& key, const YAML::Node& node, int line) {
    if (!node.IsMap()) return add_value(key, node, from_file_ ? line : 0);
    // Aliases can make a small file nest without end.
    if (std::ranges::count(key, '.') > 3) return add_value(key, {}, from_file_ ? line : 0);
    for (const auto& item : node) {
      const std::string name = item.first.Scalar();
      add(key.empty() ? name : fmt::format("{}.{}", key, name), item.second,
          item.first.Mark().line + 1);
    }
  }

  /// Only a list is YAML: a path may hold characters that YAML would read otherwise.
  void add_text(const std::string& key, const std::string& value) try {
    add(key, value.starts_with('[') ? YAML::Load(value) : YAML::Node(value), 0);
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("--set {}={}", key, value), error.msg);
  }

 private:
  void add_value(const std::string& key, const YAML::Node& node, int line) {
    const bool repeated = from_file_ && config_.entries_.contains(key);
    Config::Entry& entry = config_.entries_[key] = {.is_list = node.IsSequence(), .line = line};
    if (repeated) config_.refuse(key, "is given twice");
    if (node.IsScalar()) entry.items.push_back(node.Scalar());
    if (!entry.is_list) return;
    for (const YAML::Node& item : node) {
      if (!item.IsScalar()) config_.refuse(key, "must list plain values");
      entry.items.push_back(item.Scalar());
    }
  }

  Config& config_;
  bool from_file_;
};

Config::Config(const std::filesystem::path& file, const std::vector<std::string>& overrides)
    : file_(file) {
  try {
    const YAML::Node root = YAML::Load(read_file(file));
    if (!root.IsMap()) throw InputError(file.string(), "expected lines of the form KEY: VALUE");
    ConfigLoader(*this, true).add("", root, 1);
  } catch (const YAML::Exception& error) {
    throw InputError(file.string(), error.mark.line + 1, error.msg);
  }
  for (const std::string& assignment : overrides) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError("--set " + assignment, "expected KEY=VALUE");
    ConfigLoader(*this, false)
        .add_text(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
}

bool Config::has(const std::string& key) const {
  const auto under = entries_.lower_bound(key + ".");
  return entries_.contains(key) || (under != entries_.end() && under->first.starts_with(key + "."));
}

bool Config::is(const std::string& key, const std::string& text) const {
  const auto entry = entries_.find(key);
  return entry != entries_.end() && entry->second.items == std::vector{text};
}

void Config::add_defaults(const SettingValues& defaults) {
  for (const auto& [key, value] : defaults) {
    if (has(key)) continue;
    ConfigLoader(*this, false).add_text(key, value);
    entries_[key].is_default = true;
  }
}

void Config::refuse(const std::string& key, const std::string& cause) const {
  const std::string message = fmt::format("'{}' {}", key, cause);
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) throw InputError(file_.string(), message);
  if (entry->second.line == 0) throw InputError("--set", message);
  throw InputError(file_.string(), entry->second.line, message);
}

const Config::Entry* Config::find(const std::string& key) {
  known_keys_.push_back(key);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  if (!found->second.is_list && found->second.items.empty()) refuse(key, "has no value");
  return &found->second;
}

const std::string* Config::scalar(const std::string& key) {
  const Entry* entry = find(key);
  if (entry != nullptr && entry->is_list) refuse(key, "must be one value, not a list");
  return entry == nullptr ? nullptr : entry->items.data();
}

template <typename Number>
Number Config::number(const std::string& key, const std::string& text, Number least,
                      Number most) const {
  const std::optional<Number> value = number_from<Number>(text);
  if (!(value >= least && value <= most)) {
    refuse(key, fmt::format("must be a {}number from {} to {}, not '{}'",
                            std::is_integral_v<Number> ? "whole " : "", least, most, text));
  }
  return *value;
}

template <typename Number>
void Config::read_number(const std::string& key, Number& value, Number least, Number most) {
  if (const std::string* text = scalar(key)) value = number(key, *text, least, most);
  values_[key] = fmt::to_string(value);
}

void Config::read(const std::string& key, int& value, int least, int most) {
  read_number(key, value, least, most);
}

void Config::read(const std::string& key, int64_t& value, int64_t least, int64_t most) {
  read_number(key, value, least, most);
}

void Config::read(const std::string& key, float& value, float least, float most) {
  read_number(key, value, least, most);
}

void Config::read(const std::string& key, std::string& text) {
  if (const std::string* given = scalar(key)) text = *given;
  values_[key] = text;
}

void Config::read(const std::string& key, bool& value) {
  const std::string* text = scalar(key);
  if (text != nullptr && !YAML::convert<bool>::decode(YAML::Node(*text), value)) {
    refuse(key, fmt::format("must be true or false, not '{}'", *text));
  }
  values_[key] = fmt::to_string(value);
}

void Config::read(const std::string& key, std::vector<int>& values, int least, int most) {
  if (const Entry* entry = find(key)) {
    if (entry->items.empty()) refuse(key, "must not be an empty list");
    values.clear();
    for (const std::string& text : entry->items) values.push_back(number(key, text, least, most));
  }
  values_[key] = fmt::to_string(values);
}

std::filesystem::path Config::resolve(const std::string& key, const std::string& text) const {
  if (text.empty()) refuse(key, "has no value");
  if (entries_.at(key).line == 0) return text;
  return file_.parent_path() / text;
}

void Config::read(const std::string& key, std::filesystem::path& path) {
  if (const std::string* text = scalar(key)) path = resolve(key, *text);
}

void Config::read(const std::string& key, std::vector<std::filesystem::path>& paths) {
  const Entry* entry = find(key);
  if (entry == nullptr) return;
  paths.clear();
  for (const std::string& text : entry->items) paths.push_back(resolve(key, text));
}

size_t Config::choose_index(const std::string& key, const std::vector<std::string>& names,
                            size_t current) {
  if (const std::string* text = scalar(key)) {
    current = std::ranges::find(names, *text) - names.begin();
    if (current == names.size()) {
      refuse(key, fmt::format("must be one of {}, not '{}'", fmt::join(names, ", "), *text));
    }
  }
  values_[key] = names[current];
  return current;
}

void Config::finish(const std::vector<std::string>& required) const {
  for (const auto& [key, entry] : entries_) {
    if (entry.is_default || std::ranges::find(known_keys_, key) != known_keys_.end()) continue;
    std::string section = key + ".";
    const auto in_section = [&](const std::string& known) { return known.starts_with(section); };
    const bool is_section = std::ranges::any_of(known_keys_, in_section);
    if (is_section && entry.items.empty()) continue;
    while (!std::ranges::any_of(known_keys_, in_section)) {
      section.resize(section.size() < 2 ? 0 : section.rfind('.', section.size() - 2) + 1);
    }
    std::vector<std::string> choices;
    for (const std::string& known : known_keys_) {
      const std::string choice = known.substr(0, known.find('.', section.size()));
      if (in_section(known) && std::ranges::find(choices, choice) == choices.end())
        choices.push_back(choice);
    }
    refuse(key, fmt::format("is not a setting; there are {}", fmt::join(choices, ", ")));
  }
  for (const std::string& key : required) {
    if (!entries_.contains(key)) refuse(key, "is missing");
    if (entries_.at(key).items.empty()) refuse(key, "has no value");
  }
}

}  // namespace contactnet
