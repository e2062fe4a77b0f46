#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace [[gnu::visibility("default")]] contactnet {

/// Settings by dotted key, such as "training.epochs", as text.
using SettingValues = std::map<std::string, std::string, std::less<>>;

/// A YAML file with KEY=VALUE overrides. Each read names a key and replaces the default that it is
/// given, if the key is there. Any fault is an InputError with the file, line and key.
class Config {
 public:
  Config(const std::filesystem::path& file, const std::vector<std::string>& overrides);

  /// Whether the key is given, or any key under it.
  bool has(const std::string& key) const;
  /// Whether the key is given as this very text.
  bool is(const std::string& key, const std::string& text) const;
  /// Gives values to the keys that have none. A key that nothing reads is then no fault.
  void add_defaults(const SettingValues& defaults);

  void read(const std::string& key, std::string& text);
  void read(const std::string& key, bool& value);
  void read(const std::string& key, int& value, int least, int most);
  void read(const std::string& key, int64_t& value, int64_t least, int64_t most);
  void read(const std::string& key, float& value, float least, float most);
  /// A list that is not empty.
  void read(const std::string& key, std::vector<int>& values, int least, int most);
  /// Relative to the file, or in an override to the working folder.
  void read(const std::string& key, std::filesystem::path& path);
  void read(const std::string& key, std::vector<std::filesystem::path>& paths);

  template <typename Value>
  void choose(const std::string& key, Value& value,
              const std::vector<std::pair<std::string, Value>>& choices) {
    std::vector<std::string> names;
    size_t current = 0;
    for (const auto& [name, choice] : choices) {
      if (choice == value) current = names.size();
      names.push_back(name);
    }
    value = choices[choose_index(key, names, current)].second;
  }

  /// Throws for the first key that nothing has read, and then for the first of `required` that is
  /// absent.
  void finish(const std::vector<std::string>& required) const;

  [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

  /// Everything read so far but paths, defaults included.
  const SettingValues& values() const { return values_; }

 private:
  struct Entry {
    std::vector<std::string> items;
    bool is_list = false;
    /// 0 for an override.
    int line = 0;
    bool is_default = false;
  };
  friend class ConfigLoader;

  const Entry* find(const std::string& key);
  const std::string* scalar(const std::string& key);
  template <typename Number>
  Number number(const std::string& key, const std::string& text, Number least, Number most) const;
  template <typename Number>
  void read_number(const std::string& key, Number& value, Number least, Number most);
  size_t choose_index(const std::string& key, const std::vector<std::string>& names,
                      size_t current);
  std::filesystem::path resolve(const std::string& key, const std::string& text) const;

  std::filesystem::path file_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> known_keys_;
  SettingValues values_;
};

}  // namespace contactnet
