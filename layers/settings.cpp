// Layers back from their stored kinds and settings.

#include <contactnet/layers/settings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <contactnet/core/numbers.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>

namespace contactnet {
namespace {

constexpr std::array<std::string_view, 4> activation_names = {"identity", "relu", "elu", "sigmoid"};

const std::string& text(const LayerSettings& settings, std::string_view key) {
  const auto entry = settings.find(key);
  if (entry == settings.end()) throw InputError(fmt::format("the setting '{}' is missing", key));
  return entry->second;
}

template <typename Number>
Number number(const LayerSettings& settings, std::string_view key) {
  const std::string& value = text(settings, key);
  if (const auto result = number_from<Number>(value)) return *result;
  throw InputError(fmt::format("the setting '{}' cannot be '{}'", key, value));
}

NormScope scope_named(std::string_view name) {
  if (name != "batch" && name != "instance") {
    throw InputError(fmt::format("there is no '{}' normalisation", name));
  }
  return name == "batch" ? NormScope::batch : NormScope::instance;
}

}  // namespace

std::string to_string(Activation activation) {
  return std::string(activation_names.at(static_cast<size_t>(activation)));
}

Activation activation_named(std::string_view name) {
  const auto* found = std::ranges::find(activation_names, name);
  if (found == activation_names.end()) {
    throw InputError(fmt::format("there is no activation '{}'", name));
  }
  return static_cast<Activation>(found - activation_names.begin());
}

std::shared_ptr<const Layer> make_layer(std::string_view kind, const LayerSettings& settings) {
  const auto activation = [&] { return activation_named(text(settings, "activation")); };
  if (kind == "convolution") {
    return std::make_shared<Convolution>(
        ConvolutionOptions{.outputs = number<int64_t>(settings, "outputs"),
                           .height = number<int>(settings, "height"),
                           .width = number<int>(settings, "width"),
                           .dilation = number<int>(settings, "dilation"),
                           .activation = activation()});
  }
  if (kind == "norm") {
    return std::make_shared<Norm>(NormOptions{.scope = scope_named(text(settings, "scope")),
                                              .epsilon = number<float>(settings, "epsilon"),
                                              .momentum = number<float>(settings, "momentum"),
                                              .activation = activation()});
  }
  if (kind == "activate") return std::make_shared<Activate>(activation());
  if (kind == "add") return std::make_shared<Add>();
  if (kind == "concatenate") return std::make_shared<Concatenate>();
  if (kind == "take_channel") return std::make_shared<TakeChannel>(number<int>(settings, "index"));
  if (kind == "softmax") return std::make_shared<Softmax>();
  if (kind == "outer_sum") return std::make_shared<OuterSum>();
  if (kind == "symmetrise") return std::make_shared<Symmetrise>();
  if (kind == "triangle") return std::make_shared<Triangle>();
  if (kind == "propagate") return std::make_shared<Propagate>();
  throw InputError(fmt::format("there is no layer of kind '{}'", kind));
}

}  // namespace contactnet
