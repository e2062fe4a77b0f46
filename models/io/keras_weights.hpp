#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Each layer's weights by its name, in Keras's order.
using KerasWeights = std::map<std::string, std::vector<Tensor>>;

/// Reads an HDF5 file of Keras 2's save_weights or save. `names` are the layers that
/// have weights, in the model's order. Throws InputError.
KerasWeights read_keras_weights(const std::filesystem::path& path,
                                const std::vector<std::string>& names);

}  // namespace contactnet
