#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include <contactnet/layers/layer.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Makes layers from the kinds and settings that model files store. It starts with the library's.
class LayerRegistry {
 public:
  LayerRegistry();

  /// The class names its kind as `stored_kind`. If it has settings, its static `read` makes a layer
  /// from them. This replaces any layer of the same kind.
  template <std::derived_from<Layer> Concrete>
  LayerRegistry& add() {
    readers_[std::string(Concrete::stored_kind)] =
        []([[maybe_unused]] const LayerSettings& settings) -> std::shared_ptr<const Layer> {
      if constexpr (std::is_same_v<decltype(&Concrete::settings), decltype(&Layer::settings)>) {
        return std::make_shared<const Concrete>();
      } else {
        return std::make_shared<const Concrete>(Concrete::read(settings));
      }
    };
    return *this;
  }

  /// Throws InputError for an unknown kind or bad settings.
  std::shared_ptr<const Layer> make(std::string_view kind, const LayerSettings& settings) const;

 private:
  std::map<std::string, std::shared_ptr<const Layer> (*)(const LayerSettings&), std::less<>>
      readers_;
};

}  // namespace contactnet
