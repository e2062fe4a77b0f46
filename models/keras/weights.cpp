#include <contactnet/models/keras/weights.hpp>

#include <contactnet/core/error.hpp>
#include <contactnet/models/storage/hdf5.hpp>

namespace contactnet {
namespace {

std::vector<std::string> weight_names(const HighFive::Group& layer) {
  const HighFive::Attribute attribute = layer.getAttribute("weight_names");
  const size_t count = attribute.getSpace().getElementCount();
  if (count > attribute.getStorageSize()) throw HighFive::Exception("a list of names is cut off");
  // An empty list is stored as numbers.
  if (count == 0) return {};
  auto names = attribute.read<std::vector<std::string>>();
  // Older releases of Keras pad the names to one length.
  for (std::string& name : names) name.resize(std::min(name.find('\0'), name.size()));
  return names;
}

/// `budget` counts down the values that a file of this size can hold.
Tensor read_weight(const HighFive::DataSet& dataset, double& budget) {
  const std::vector<size_t> extents = dataset.getDimensions();
  double count = 1;
  for (const size_t extent : extents) count *= static_cast<double>(extent);
  budget -= count;
  if (!(budget >= 0) || count == 0 || dataset.getStorageSize() == 0) {
    throw HighFive::Exception("the values of " + dataset.getPath() + " are not in the file");
  }
  Tensor tensor = Tensor::zeros(Shape(extents.begin(), extents.end()));
  dataset.read_raw(tensor.data(), HighFive::AtomicType<float>());
  return tensor;
}

}  // namespace

KerasWeights read_keras_weights(const std::filesystem::path& path) {
  KerasWeights weights;
  hdf5::read(path, [&](const HighFive::File& file) {
    const HighFive::Group root = file.getGroup("/");
    const HighFive::Group layers =
        root.hasAttribute("layer_names") ? root : hdf5::group(root, "model_weights");
    // Compression shrinks trained weights a little, never fourfold.
    auto budget = static_cast<double>(file.getFileSize());
    for (const std::string& name : layers.listObjectNames()) {
      const HighFive::Group layer = hdf5::group(layers, name);
      if (!layer.hasAttribute("weight_names")) continue;
      for (const std::string& weight : weight_names(layer)) {
        weights[name].push_back(read_weight(hdf5::dataset(layer, weight), budget));
      }
    }
  });
  return weights;
}

}  // namespace contactnet
