#include <contactnet/layers/transformer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <contactnet/layers/checks.hpp>

namespace contactnet {
namespace {

constexpr std::array<std::string_view, 3> form_names{"exact", "rounded", "packed"};

struct PreparedLinear final : Prepared {
  Tensor matrix;
  Tensor bias;
};

TransformerKernels& kernels_for(const LayerCall& call) {
  for (const Tensor& input : call.inputs) {
    if (input.type() == DType::float32) continue;
    throw InputError(
        fmt::format("a transformer's layers take float32, but got {}", to_string(input.type())));
  }
  return call.context.kernels().transformer();
}

}  // namespace

Embedding::Embedding(int64_t vocabulary, int64_t width) : vocabulary_(vocabulary), width_(width) {
  // Beyond this a float cannot number the tokens.
  constexpr int64_t most = 1 << 24;
  if (vocabulary < 1 || vocabulary > most) {
    throw InputError(fmt::format("a vocabulary has 1 to {} tokens, not {}", most, vocabulary));
  }
}

LayerSettings Embedding::settings() const {
  return {{"vocabulary", fmt::to_string(vocabulary_)}, {"width", fmt::to_string(width_)}};
}

Embedding Embedding::read(const LayerSettings& settings) {
  return {number_setting<int64_t>(settings, "vocabulary"),
          number_setting<int64_t>(settings, "width")};
}

std::vector<ValueType> Embedding::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 1, 1);
  require_channels(input.channels, 1);
  return {input.with_channels(width_)};
}

std::vector<WeightSpec> Embedding::weights(std::span<const ValueType>) const {
  return {{"table", {vocabulary_, width_}, WeightRole::kernel, 1}};
}

void Embedding::forward(const LayerCall& call) const {
  kernels_for(call).embed(call.inputs[0], call.weights[0], call.outputs[0]);
}

LayerNorm::LayerNorm(float epsilon) : epsilon_(epsilon) {
  if (!(epsilon > 0)) throw InputError(fmt::format("epsilon must be above 0, not {}", epsilon));
}

LayerSettings LayerNorm::settings() const {
  return {{"epsilon", fmt::to_string(epsilon_)}};
}

LayerNorm LayerNorm::read(const LayerSettings& settings) {
  return LayerNorm(number_setting<float>(settings, "epsilon"));
}

std::vector<ValueType> LayerNorm::outputs(std::span<const ValueType> inputs) const {
  return {require_inputs(inputs, 1, 1)};
}

std::vector<WeightSpec> LayerNorm::weights(std::span<const ValueType> inputs) const {
  return {{"gain", {inputs[0].channels}, WeightRole::gain, 1},
          {"offset", {inputs[0].channels}, WeightRole::offset, 0}};
}

void LayerNorm::forward(const LayerCall& call) const {
  kernels_for(call).normalise_rows(call.inputs[0], call.weights[0], call.weights[1], epsilon_,
                                   call.outputs[0]);
}

LayerSettings Linear::settings() const {
  return {{"outputs", fmt::to_string(options_.outputs)},
          {"activation", to_string(options_.activation)},
          {"form", std::string(form_names[static_cast<size_t>(options_.form)])}};
}

Linear Linear::read(const LayerSettings& settings) {
  const auto* form = std::ranges::find(form_names, text_setting(settings, "form"));
  if (form == form_names.end()) refuse_setting(settings, "form");
  return Linear({.outputs = number_setting<int64_t>(settings, "outputs"),
                 .activation = activation_named(text_setting(settings, "activation")),
                 .form = static_cast<MatrixForm>(form - form_names.begin())});
}

std::vector<ValueType> Linear::outputs(std::span<const ValueType> inputs) const {
  const ValueType input = require_inputs(inputs, 1, 2);
  if (inputs.size() == 2) require_channels(inputs[1].channels, options_.outputs);
  return {input.with_channels(options_.outputs)};
}

std::vector<WeightSpec> Linear::weights(std::span<const ValueType> inputs) const {
  const int64_t channels = inputs[0].channels;
  WeightSpec matrix{"matrix",
                    {options_.outputs, channels},
                    WeightRole::kernel,
                    1 / std::sqrt(static_cast<float>(channels))};
  if (options_.form == MatrixForm::packed) {
    matrix.shape = {packed_matrix_bytes(options_.outputs, channels)};
    matrix.type = DType::uint8;
  }
  return {matrix, {"bias", {options_.outputs}, WeightRole::offset, 0}};
}

std::unique_ptr<Prepared> Linear::prepare(const Context& context, std::span<const Tensor> weights,
                                          DType) const {
  if (options_.form == MatrixForm::packed && context.device() != Device::cpu) {
    throw InputError("only a CPU can multiply by a packed matrix");
  }
  auto prepared = std::make_unique<PreparedLinear>();
  prepared->matrix = context.memory().to_device(weights[0]);
  if (options_.form == MatrixForm::rounded) {
    prepared->matrix = context.kernels().transformer().compress(prepared->matrix);
  }
  prepared->bias = context.memory().to_device(weights[1]);
  return prepared;
}

Scratch Linear::scratch(const LayerShapes& shapes) const {
  if (options_.form == MatrixForm::exact) return {};
  const Shape& input = shapes.inputs[0].shape;
  return {.workspace_bytes = shapes.context.kernels().transformer().linear_workspace(
              element_count(input) / input[3], input[3])};
}

void Linear::forward(const LayerCall& call) const {
  const auto& prepared = dynamic_cast<const PreparedLinear&>(*call.prepared);
  const Tensor shortcut = call.inputs.size() > 1 ? call.inputs[1] : Tensor();
  kernels_for(call).linear(call.inputs[0],
                           {prepared.matrix, prepared.bias, shortcut, options_.activation},
                           call.outputs[0], call.workspace);
}

LayerSettings RotaryAttention::settings() const {
  return {{"heads", fmt::to_string(heads_)}, {"features", fmt::to_string(features_)}};
}

RotaryAttention RotaryAttention::read(const LayerSettings& settings) {
  return {number_setting<int64_t>(settings, "heads"),
          number_setting<int64_t>(settings, "features")};
}

Domain RotaryAttention::input_domain(size_t index) const {
  return index == 5 ? Domain::pairs : Domain::residues;
}

std::vector<ValueType> RotaryAttention::outputs(std::span<const ValueType> inputs) const {
  const ValueType queries = require_inputs(inputs, 5, 6);
  if (heads_ < 1 || heads_ > queries.channels || queries.channels % (2 * heads_) != 0) {
    throw InputError(
        fmt::format("{} channels do not make {} heads of even width", queries.channels, heads_));
  }
  const std::array expected{queries.channels,          queries.channels, queries.channels,
                            queries.channels / heads_, int64_t{1},       features_};
  for (size_t index = 0; index < inputs.size(); ++index) {
    require_channels(inputs[index].channels, expected[index]);
  }
  return {queries, {Domain::pairs, features_, queries.number_type}, queries.with_channels(heads_)};
}

std::vector<WeightSpec> RotaryAttention::weights(std::span<const ValueType>) const {
  return {{"projection", {heads_, features_}, WeightRole::kernel, 1}};
}

Scratch RotaryAttention::scratch(const LayerShapes& shapes) const {
  const Shape& rotation = shapes.inputs[3].shape;
  return {.workspace_bytes = shapes.context.kernels().transformer().attention_workspace(
              {rotation[2], heads_, rotation[3], features_})};
}

void RotaryAttention::forward(const LayerCall& call) const {
  for (int64_t image = 0; image < call.inputs[0].dim(0); ++image) {
    const auto input = [&](size_t index) {
      return index < call.inputs.size() ? call.inputs[index].slice(image, 1) : Tensor();
    };
    const auto output = [&](size_t index) { return call.outputs[index].slice(image, 1); };
    kernels_for(call).attend(
        {input(0), input(1), input(2), input(3), input(4), call.weights[0], input(5)},
        {output(0), output(1), output(2)}, call.workspace);
  }
}

Domain ProductCorrection::input_domain(size_t index) const {
  return index == 0 ? Domain::pairs : Domain::residues;
}

std::vector<ValueType> ProductCorrection::outputs(std::span<const ValueType> inputs) const {
  return {require_inputs(inputs, 2, 2)};
}

std::vector<WeightSpec> ProductCorrection::weights(std::span<const ValueType> inputs) const {
  return {{"projection", {inputs[1].channels, inputs[0].channels}, WeightRole::kernel, 1}};
}

Scratch ProductCorrection::scratch(const LayerShapes& shapes) const {
  const Shape& totals = shapes.inputs[1].shape;
  return {.workspace_bytes = shapes.context.kernels().transformer().correction_workspace(
              totals[2], totals[3], shapes.inputs[0].shape[3])};
}

void ProductCorrection::forward(const LayerCall& call) const {
  for (int64_t image = 0; image < call.inputs[0].dim(0); ++image) {
    kernels_for(call).correct_pairs(call.inputs[0].slice(image, 1), call.inputs[1].slice(image, 1),
                                    call.weights[0], call.outputs[0].slice(image, 1),
                                    call.workspace);
  }
}

}  // namespace contactnet
