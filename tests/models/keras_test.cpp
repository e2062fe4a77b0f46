#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <fstream>
#include <highfive/H5File.hpp>
#include <nlohmann/json.hpp>

#include <contactnet/data/npy.hpp>
#include <contactnet/layers/plan.hpp>
#include <contactnet/models/model.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

// sigmoid(3 * (mean(precision) + 2 * map - 1) / sqrt(3 + 1)), with the map as the first input.
constexpr const char* small_network = R"({"class_name": "Model", "config": {"layers": [
  {"name": "map", "class_name": "InputLayer", "config": {"batch_input_shape": [null, null, null, 1]}},
  {"name": "candidate", "class_name": "InputLayer",
   "config": {"batch_input_shape": [null, null, null, 441]}},
  {"name": "mean", "class_name": "Conv2D", "inbound_nodes": [[["candidate", 0, 0, {}]]],
   "config": {"filters": 1, "kernel_size": [1, 1], "padding": "valid", "use_bias": false}},
  {"name": "sum", "class_name": "Add", "config": {},
   "inbound_nodes": [[["mean", 0, 0], ["map", 0, 0], ["map", 0, 0]]]},
  {"name": "norm", "class_name": "BatchNormalization", "inbound_nodes": [[["sum", 0, 0, {}]]],
   "config": {"axis": -1, "epsilon": 1, "center": false}},
  {"name": "out", "class_name": "Activation", "inbound_nodes": [[["norm", 0, 0, {}]]],
   "config": {"activation": "sigmoid"}}], "output_layers": [["out", 0, 0]]}})";

void write_layer(HighFive::File& file, const std::string& layer, const std::vector<size_t>& shape,
                 const std::map<std::string, float>& values) {
  HighFive::Group group = file.createGroup("model_weights/" + layer + "/" + layer + "_1");
  const HighFive::DataSpace space(shape);
  for (const auto& [name, value] : values) {
    group.createDataSet<float>(name, space)
        .write_raw(std::vector<float>(space.getElementCount(), value).data());
  }
}

Model import(const json& network, float gain = 3) {
  const test::ScratchFolder folder;
  folder.write("model.json", network.dump());
  {
    HighFive::File file(folder.path() / "modelw.h5", HighFive::File::Create);
    write_layer(file, "mean", {1, 1, 441, 1}, {{"kernel:0", 1.F / 441}});
    write_layer(file, "norm", {1},
                {{"gamma:0", gain}, {"moving_mean:0", 1}, {"moving_variance:0", 3}});
  }
  return load_model(folder.path());
}

}  // namespace

TEST_CASE("both reference Keras models give Keras's output", "[device]") {
  const std::string name = GENERATE("keras_a", "keras_b");
  const auto reference = test::shared_path("reference");
  const Context context = test::each_device();
  constexpr int64_t length = 40;
  constexpr int64_t pixels = length * length;

  const Tensor channels = read_npy(reference / "small/3e7u.precision.npy");
  const Tensor precision = Tensor::zeros({1, length, length, 441});
  for (int64_t k = 0; k < channels.size(); ++k) {
    precision.values()[k % pixels * 441 + k / pixels] = channels.values()[k];
  }
  const Tensor candidate = Tensor::zeros({1, length, length, 1});
  std::ifstream map(reference / "small/3e7u.top_l.rr");
  std::string ignored;
  map >> ignored;
  for (int i = 0, j = 0; map >> i >> j && std::getline(map, ignored);) {
    candidate.values()[(i - 1) * length + j - 1] = candidate.values()[(j - 1) * length + i - 1] = 1;
  }

  const Tensor output = Plan(context, load_model(reference / name).network, {"confidence"})
                            .run({{"precision", precision}, {"candidate", candidate}})
                            .at("confidence");
  const Tensor expected = read_npy(reference / name / "output.npy");
  for (int64_t k = 0; k < pixels; ++k) {
    REQUIRE(output.values()[k] == Catch::Approx(expected.values()[k]).epsilon(0).margin(1e-4));
  }
}

TEST_CASE("a Keras model is wired as its description says") {
  const Context context = test::cpu_context();
  const Tensor output = Plan(context, import(json::parse(small_network)).network, {"confidence"})
                            .run({{"precision", Tensor::filled({1, 1, 1, 441}, -0.5F)},
                                  {"candidate", Tensor::filled({1, 1, 1, 1}, 1)}})
                            .at("confidence");
  CHECK(output.values()[0] == Catch::Approx(1 / (1 + std::exp(-0.75))));
}

TEST_CASE("layers that are named otherwise in the weights are paired by their order") {
  const test::ScratchFolder folder;
  folder.write("model.json", small_network);
  {
    HighFive::File file(folder.path() / "modelw.h5", HighFive::File::Create);
    write_layer(file, "z/conv", {1, 1, 441, 1}, {{"kernel:0", 0.25F}});
    write_layer(file, "a", {1}, {{"gamma:0", 3}, {"moving_mean:0", 1}, {"moving_variance:0", 3}});
    file.createGroup("model_weights/idle");
    file.getGroup("model_weights")
        .createAttribute("layer_names", std::vector<std::string>{"z/conv", "idle", "a"});
  }
  CHECK(load_model(folder.path()).network.nodes()[2].weights.at(0).values()[0] == 0.25F);
}

TEST_CASE("what a Keras model asks and cannot have is named") {
  const auto [field, value, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"2/class_name", R"("LSTM")", "layer 'mean' (LSTM): this kind of layer is not supported"},
      {"2/config/strides", "[2, 2]", "layer 'mean' (Conv2D): the option strides = [2,2]"},
      {"2/config/kernel_size", "[3, 3]", R"(padding = "valid")"},
      {"2/config/kernel_size", "[2, 2]", "kernel_size = [2,2]"},
      {"2/config/dilation_rate", "[1, 2]", "dilation_rate = [1,2]"},
      {"2/config/data_format", R"("channels_first")", "data_format"},
      {"2/config/novelty", "1", "novelty = 1"},
      {"2/config/use_bias", "true", "holds 1 weights for it, not 2"},
      {"2/config/filters", "7", "[1, 1, 441, 1], not [1, 1, 441, 7]"},
      {"2/inbound_nodes/0/0/0", R"("out")", "not the output of an earlier layer"},
      {"4/config/axis", "1", "axis = 1"},
      {"4/inbound_nodes/0/0/3/training", "true", "training = true"},
      {"5/config/activation", R"("gelu")", R"(activation = "gelu")"},
      {"1/config/batch_input_shape/3", "400", "441 and 1 channels"},
  }));
  json network = json::parse(small_network);
  network[json::json_pointer("/config/layers/" + field)] = json::parse(value);
  CHECK_THROWS_WITH(import(network), ContainsSubstring("model.json: ") && ContainsSubstring(cause));
}

TEST_CASE("a Keras folder with bad weights or missing files is refused") {
  CHECK_THROWS_WITH(import(json::parse(small_network), NAN), ContainsSubstring("not finite"));
  const test::ScratchFolder folder;
  CHECK_THROWS_WITH(load_model(folder.path()), ContainsSubstring("model.json: No such file"));
  folder.write("model.json", small_network);
  folder.write("modelw.h5", "\x89HDF\r\n\x1a\n");
  CHECK_THROWS_WITH(load_model(folder.path()), ContainsSubstring("modelw.h5: the file is cut off"));
  CHECK_THROWS_WITH(load_model(folder.path() / "model.json"), ContainsSubstring("modelw.h5: "));
}

}  // namespace contactnet
