#include <contactnet/train/checkpoint.hpp>

#include <fmt/format.h>

#include <type_traits>

#include <contactnet/core/archive.hpp>
#include <contactnet/core/error.hpp>
#include <contactnet/core/numbers.hpp>

namespace contactnet {
namespace {

constexpr ArchiveFormat format{"contactnet checkpoint", 2};
constexpr std::string_view setting_prefix = "setting.";

/// Calls visit(name, number) for each number of a position.
template <typename Position, typename Visit>
void for_each_number(Position& position, Visit visit) {
  visit("epoch", position.epoch);
  visit("step", position.step);
  visit("loss", position.loss);
  visit("seconds", position.seconds);
  visit("best_loss", position.best_loss);
}

}  // namespace

void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path) {
  ArchiveContents contents{.texts = {{"log", checkpoint.position.log}},
                           .tensors = checkpoint.arrays};
  for (const auto& [key, value] : checkpoint.settings)
    contents.texts[std::string(setting_prefix) + key] = value;
  for_each_number(checkpoint.position, [&](const char* name, auto value) {
    contents.texts[name] = fmt::to_string(value);
  });
  write_archive(path, format, contents);
}

Checkpoint load_checkpoint(const std::filesystem::path& path) {
  const Archive archive(path, format);
  const ArchiveContents contents = archive.contents();
  Checkpoint checkpoint{.position = {.log = archive.text("log")}, .arrays = contents.tensors};
  for (const auto& [name, text] : contents.texts) {
    if (name.starts_with(setting_prefix))
      checkpoint.settings[name.substr(setting_prefix.size())] = text;
  }
  // Version 1 took its fingerprints with the compiler's own hash, so they cannot be compared.
  if (archive.version() == 1) {
    for (const char* key : {"data.train", "data.valid", "maps.refiners"})
      checkpoint.settings.erase(key);
  }
  for_each_number(checkpoint.position, [&](const char* name, auto& value) {
    const std::string text = archive.text(name);
    const auto stored = number_from<std::remove_reference_t<decltype(value)>>(text);
    if (!(stored >= 0)) {
      throw InputError(path.string(),
                       fmt::format("the checkpoint's {} cannot be '{}'", name, text));
    }
    value = *stored;
  });
  return checkpoint;
}

}  // namespace contactnet
