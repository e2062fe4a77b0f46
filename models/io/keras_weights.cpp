// A layer's weights are found by the names of their datasets. Keras also lists them in attributes,
// but as strings of variable length, on which HDF5 can loop for ever if the file is damaged. So the
// layers' order is read only if their names differ from the description's.
#include <contactnet/models/io/keras_weights.hpp>

#include <algorithm>
#include <array>

#include <contactnet/core/error.hpp>
#include <contactnet/core/hdf5.hpp>

namespace contactnet {
namespace {

/// Where a dataset such as "gamma:0" comes among its layer's weights.
int64_t position_of(std::string_view name) {
  constexpr std::array order = {"kernel", "bias", "gamma", "beta", "moving_mean", "moving_var"};
  return std::ranges::find_if(order, [&](const char* stem) { return name.starts_with(stem); }) -
         order.begin();
}

class WeightReader {
 public:
  // Compression shrinks trained weights a little, never fourfold.
  explicit WeightReader(size_t file_bytes) : budget_(static_cast<double>(file_bytes)) {}

  std::vector<Tensor> read_layer(const HighFive::Group& layer) {
    std::multimap<int64_t, Tensor> found;
    collect(layer, 0, found);
    std::vector<Tensor> weights;
    for (const auto& [position, weight] : found) weights.push_back(weight);
    return weights;
  }

 private:
  void collect(const HighFive::Group& group, int depth, std::multimap<int64_t, Tensor>& found) {
    constexpr int deepest = 8;
    constexpr double cost_of_a_link = 16;
    if (depth > deepest) throw HighFive::Exception("its groups are nested too deeply");
    for (const std::string& name : group.listObjectNames()) {
      spend(cost_of_a_link);
      if (name.ends_with(":0")) {
        found.emplace(position_of(name), read(hdf5::dataset(group, name)));
      } else {
        collect(hdf5::group(group, name), depth + 1, found);
      }
    }
  }

  Tensor read(const HighFive::DataSet& dataset) {
    const std::vector<size_t> extents = dataset.getDimensions();
    double count = 1;
    for (const size_t extent : extents) count *= static_cast<double>(extent);
    spend(count);
    if (count == 0 || dataset.getStorageSize() == 0) throw HighFive::Exception("a weight is empty");
    Tensor tensor = Tensor::zeros(Shape(extents.begin(), extents.end()));
    dataset.read_raw(tensor.data(), HighFive::AtomicType<float>());
    return tensor;
  }

  void spend(double values) {
    budget_ -= values;
    if (!(budget_ >= 0)) throw HighFive::Exception("it claims more than it can hold");
  }

  double budget_;
};

std::vector<std::string> stored_order(const HighFive::Group& layers) {
  auto names = layers.getAttribute("layer_names").read<std::vector<std::string>>();
  // Names of a fixed length are padded with NULs.
  for (std::string& name : names) std::erase(name, '\0');
  return names;
}

}  // namespace

KerasWeights read_keras_weights(const std::filesystem::path& path,
                                const std::vector<std::string>& names) {
  KerasWeights weights;
  hdf5::read(path, [&](const HighFive::File& file) {
    const HighFive::Group root = file.getGroup("/");
    const HighFive::Group layers =
        root.exist("model_weights") ? hdf5::group(root, "model_weights") : root;
    const auto is_stored = [&](const std::string& name) { return layers.exist(name); };
    const bool by_name =
        std::ranges::all_of(names, is_stored) || !layers.hasAttribute("layer_names");
    WeightReader reader(file.getFileSize());
    // Keras itself pairs the layers that have weights by their order.
    size_t next = 0;
    for (const std::string& stored : by_name ? names : stored_order(layers)) {
      if (by_name && !is_stored(stored)) continue;
      std::vector<Tensor> found = reader.read_layer(hdf5::group(layers, stored));
      if (found.empty()) continue;
      if (!by_name && next == names.size())
        throw InputError(path.string(), "it holds the weights of more layers than model.json has");
      weights[by_name ? stored : names[next++]] = std::move(found);
    }
  });
  return weights;
}

}  // namespace contactnet
