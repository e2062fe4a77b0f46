#include <contactnet/models/io/keras_import.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include <contactnet/core/files.hpp>
#include <contactnet/data/alignment.hpp>
#include <contactnet/data/formats/json.hpp>
#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/models/io/keras_weights.hpp>
#include <contactnet/models/io/stored_graph.hpp>

namespace contactnet {
namespace fs = std::filesystem;
namespace {

using nlohmann::json;

/// A layer's options. Each must be taken, or be one that matters only in training.
class Options {
 public:
  explicit Options(const json& config) : left_(config.get<json::object_t>()) {}

  template <typename T>
  T take(const std::string& key, const T& absent) {
    const auto option = left_.extract(key);
    if (!option || option.mapped().is_null()) return absent;
    try {
      return option.mapped().get<T>();
    } catch (const json::exception&) {
      refuse(key, option.mapped());
    }
  }

  void require(const std::string& key, const std::vector<json>& allowed) {
    const json value = take(key, allowed.front());
    if (std::ranges::find(allowed, value) == allowed.end()) refuse(key, value);
  }

  void require_none_left() const {
    static const std::set<std::string> harmless{"name", "trainable", "dtype", "batch_input_shape"};
    for (const auto& [key, value] : left_) {
      const bool for_training = key.ends_with("_initializer") || key.ends_with("_regularizer") ||
                                key.ends_with("_constraint");
      if (!for_training && !harmless.contains(key)) refuse(key, value);
    }
  }

  [[noreturn]] static void refuse(const std::string& key, const json& value) {
    throw InputError(fmt::format("the option {} = {} is not supported", key, value.dump()));
  }

 private:
  json::object_t left_;
};

Activation take_activation(Options& options) {
  const auto name = options.take<std::string>("activation", "linear");
  if (name == "linear") return Activation::identity;
  if (name == "relu") return Activation::relu;
  if (name == "elu") return Activation::elu;
  if (name == "sigmoid") return Activation::sigmoid;
  Options::refuse("activation", name);
}

void require_channel_axis(Options& options) {
  options.require("axis", {-1, 3, json::array({-1}), json::array({3})});
}

/// A layer of ours, and for each of its weights whether Keras stores it.
struct Translation {
  std::shared_ptr<const Layer> layer;
  std::vector<bool> stored;
};

Translation convolution(Options& options) {
  using Pair = std::array<int, 2>;
  const auto kernel = options.take("kernel_size", Pair{});
  const auto dilation = options.take("dilation_rate", Pair{1, 1});
  if (kernel[0] % 2 != 1 || kernel[1] % 2 != 1) Options::refuse("kernel_size", kernel);
  if (dilation[0] != dilation[1]) Options::refuse("dilation_rate", dilation);
  const auto padding = options.take<std::string>("padding", "valid");
  if (padding != "same" && kernel != Pair{1, 1}) Options::refuse("padding", padding);
  options.require("strides", {json::array({1, 1})});
  options.require("data_format", {"channels_last"});
  options.require("groups", {1});
  const ConvolutionOptions settings{options.take<int64_t>("filters", 0), kernel[0], kernel[1],
                                    dilation[0], take_activation(options)};
  return {std::make_shared<Convolution>(settings), {true, options.take("use_bias", true)}};
}

Translation batch_norm(Options& options) {
  require_channel_axis(options);
  options.require("renorm", {false});
  options.require("synchronized", {false, true});
  const NormOptions settings{NormScope::batch, options.take("epsilon", 1e-3F),
                             options.take("momentum", 0.99F)};
  return {std::make_shared<Norm>(settings),
          {options.take("scale", true), options.take("center", true), true, true}};
}

Translation translate(const std::string& kind, Options& options) {
  if (kind == "Conv2D") return convolution(options);
  if (kind == "BatchNormalization") return batch_norm(options);
  if (kind == "Activation") return {std::make_shared<Activate>(take_activation(options))};
  if (kind == "Add") return {std::make_shared<Add>()};
  if (kind == "ELU") {
    options.require("alpha", {1});
    return {std::make_shared<Activate>(Activation::elu)};
  }
  if (kind == "ReLU") {
    options.require("max_value", {nullptr});
    options.require("negative_slope", {0});
    options.require("threshold", {0});
    return {std::make_shared<Activate>(Activation::relu)};
  }
  if (kind == "Concatenate") {
    require_channel_axis(options);
    return {std::make_shared<Concatenate>()};
  }
  throw InputError("this kind of layer is not supported");
}

bool acts_only_in_training(const std::string& kind) {
  static const std::set<std::string> kinds{"Dropout",         "SpatialDropout2D",
                                           "AlphaDropout",    "GaussianNoise",
                                           "GaussianDropout", "ActivityRegularization"};
  return kinds.contains(kind);
}

class Importer {
 public:
  explicit Importer(KerasWeights weights) : weights_(std::move(weights)) {}

  Graph import(const json& model) {
    const auto kind = model.at("class_name").get<std::string>();
    if (kind != "Functional" && kind != "Model") {
      throw InputError(fmt::format("a model of class {} is not supported", kind));
    }
    for (const json& layer : model.at("config").at("layers")) add(layer);
    const json& outputs = model.at("config").at("output_layers");
    if (outputs.size() != 1) throw InputError("an rrQNet has one output");
    graph_.mark_output("confidence", source(outputs.at(0)));
    return std::move(graph_);
  }

 private:
  void add(const json& layer) {
    const auto name = layer.at("name").get<std::string>();
    const auto kind = layer.at("class_name").get<std::string>();
    try {
      if (nodes_.contains(name)) throw InputError("its name is used twice");
      nodes_[name] = kind == "InputLayer" ? add_input(layer) : add_layer(name, kind, layer);
    } catch (const std::exception& error) {
      throw InputError(fmt::format("layer '{}' ({}): {}", name, kind, error.what()));
    }
  }

  // The two inputs are told apart by their widths, whatever their names and order.
  NodeId add_input(const json& layer) {
    if (!layer.at("config").contains("batch_input_shape")) {
      throw InputError("it has no batch_input_shape; only Keras 2 models can be read");
    }
    const json& shape = layer.at("config").at("batch_input_shape");
    const int64_t channels = shape.size() == 4 && shape[3].is_number() ? shape[3].get<int>() : 0;
    if (channels != 1 && channels != state_count * state_count) {
      throw InputError(fmt::format("its shape is {}; an rrQNet's inputs end in 441 and 1 channels",
                                   shape.dump()));
    }
    return graph_.add_input(channels == 1 ? "candidate" : "precision", {Domain::pairs, channels});
  }

  NodeId add_layer(const std::string& name, const std::string& kind, const json& layer) {
    const std::vector<NodeId> inputs = sources(layer.at("inbound_nodes"));
    if (acts_only_in_training(kind)) return inputs.front();
    Options options(layer.at("config"));
    const Translation translation = translate(kind, options);
    options.require_none_left();
    if (kind == "Add") return add_sum(name, translation.layer, inputs);
    if (kind != "Concatenate" && inputs.size() != 1) throw InputError("it takes one input");
    // The prefix keeps Keras's names clear of our inputs' and of the partial sums'.
    const NodeId node = graph_.add("keras/" + name, translation.layer, inputs);
    set_weights(node, weights_[name], translation.stored);
    return node;
  }

  NodeId add_sum(const std::string& name, const std::shared_ptr<const Layer>& add,
                 const std::vector<NodeId>& terms) {
    NodeId sum = terms.front();
    for (size_t k = 1; k < terms.size(); ++k) {
      sum = graph_.add(fmt::format("sum{}/{}", k, name), add, {sum, terms[k]});
    }
    return sum;
  }

  std::vector<NodeId> sources(const json& calls) const {
    if (calls.size() != 1) throw InputError("a layer must be called exactly once");
    std::vector<NodeId> inputs;
    for (const json& link : calls.at(0)) inputs.push_back(source(link));
    if (inputs.empty()) throw InputError("it has no input");
    return inputs;
  }

  /// A link is [layer, call, output] and, in newer files, the call's keyword arguments.
  NodeId source(const json& link) const {
    if (link.size() > 3) {
      Options arguments(link.at(3));
      arguments.require("training", {false});
      arguments.require_none_left();
    }
    const auto node = nodes_.find(link.at(0).get<std::string>());
    if (node == nodes_.end() || link.at(1) != 0 || link.at(2) != 0) {
      throw InputError(fmt::format("{} is not the output of an earlier layer", link.dump()));
    }
    return node->second;
  }

  void set_weights(NodeId node, const std::vector<Tensor>& found, const std::vector<bool>& stored) {
    const auto expected = std::ranges::count(stored, true);
    if (std::ssize(found) != expected) {
      throw InputError(
          fmt::format("modelw.h5 holds {} weights for it, not {}", found.size(), expected));
    }
    std::vector<Tensor> weights;
    auto next = found.begin();
    for (const WeightSpec& spec : graph_.nodes()[node].specs) {
      if (!stored[weights.size()]) {
        weights.push_back(Tensor::filled(spec.shape, spec.role == WeightRole::gain ? 1 : 0));
      } else if (next->shape() == spec.shape) {
        weights.push_back(*next++);
      } else {
        throw InputError(fmt::format("its {} in modelw.h5 is {}, not {}", spec.name,
                                     to_string(next->shape()), to_string(spec.shape)));
      }
    }
    graph_.set_weights(node, std::move(weights));
    require_finite_weights(graph_.nodes()[node]);
  }

  KerasWeights weights_;
  Graph graph_;
  std::map<std::string, NodeId> nodes_;
};

/// Those with weights. Whatever is amiss in the description is named when it is imported.
std::vector<std::string> weighted_layers(const json& model) {
  std::vector<std::string> names;
  for (const json& layer : model.at("config").at("layers")) {
    if (layer.at("class_name") == "Conv2D" || layer.at("class_name") == "BatchNormalization") {
      names.push_back(layer.at("name").get<std::string>());
    }
  }
  return names;
}

// Copying and printing JSON recurse, so unbounded nesting would overflow the stack.
bool limit_depth(int depth, json::parse_event_t /*event*/, json& /*value*/) {
  if (depth > 64) throw InputError("it is nested too deeply");
  return true;
}

}  // namespace

Model import_keras(const fs::path& folder) {
  const fs::path description = folder / "model.json";
  const std::string text = read_file(description);
  const auto blaming_description = [&](auto work) {
    try {
      return work();
    } catch (const json::exception& error) {
      throw InputError(description.string(), fmt::format("not a Keras 2 model: {}", error.what()));
    } catch (const Error& error) {
      throw InputError(description.string(), error.what());
    }
  };
  const json model = blaming_description([&] { return parse_bounded_json(text, limit_depth); });
  Importer importer(read_keras_weights(
      folder / "modelw.h5", blaming_description([&] { return weighted_layers(model); })));
  return {.kind = ModelKind::rrqnet,
          .network = blaming_description([&] { return importer.import(model); }),
          .notes = {{"source", "Keras"}}};
}

}  // namespace contactnet
