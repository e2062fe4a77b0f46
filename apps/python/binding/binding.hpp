#pragma once

// contactnet._core, the private module under the Python package. It only converts and calls.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <map>
#include <string>

#include "arrays.hpp"
#include "calls.hpp"

namespace contactnet::python {

namespace fs = std::filesystem;
using nb::literals::operator""_a;

void bind_data(nb::module_& module);
void bind_models(nb::module_& module);

/// Throws InputError, which lists the choices, if the argument `name` is none of them.
template <typename T>
T choose(const std::string& name, const std::string& given,
         const std::map<std::string, T>& choices) {
  if (const auto found = choices.find(given); found != choices.end()) return found->second;
  std::string listed;
  for (const auto& choice : choices) listed += (listed.empty() ? "" : ", ") + choice.first;
  throw InputError(name + " must be one of " + listed + "; not " + given);
}

}  // namespace contactnet::python
