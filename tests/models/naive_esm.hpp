#pragma once

#include <string>

#include <contactnet/models/language/language_model.hpp>
#include "tests/support/language.hpp"

namespace contactnet::test {

/// ESM-2 by its definition, in double precision and with every attention map held.
LanguageFeatures naive_esm(const TinyEsm& model, const std::string& sequence,
                           const Tensor& projection);

}  // namespace contactnet::test
