#pragma once

#include <filesystem>

#include <contactnet/models/model.hpp>

namespace contactnet {

/// An rrQNet from a Keras 2 folder of model.json and modelw.h5, wired as model.json says. Throws
/// InputError, naming any layer or option that cannot be honoured.
Model import_keras(const std::filesystem::path& folder);

}  // namespace contactnet
