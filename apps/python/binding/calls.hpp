#pragma once

// How the library is called from Python: without the GIL, and with an observer that speaks Python.

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <contactnet/kernels/context.hpp>

namespace contactnet::python {

namespace nb = nanobind;

/// Reports to whichever call the current thread is making, so threads can share its holder.
const Observer& observer();

/// With that observer. Throws InputError.
ContextOptions context_options(const std::string& device, std::optional<int64_t> threads);

/// Releases the GIL around `work`, and then hands its messages to Python. If a signal's handler
/// raises meanwhile, as Ctrl-C's does, the work is cancelled and that exception is thrown.
void run(const std::function<void()>& work);

/// The same for work that has a result.
template <typename Work>
auto call(const Work& work) {
  std::optional<std::invoke_result_t<Work>> result;
  run([&] { result.emplace(work()); });
  return std::move(*result);
}

/// Text from files and their names need not be UTF-8.
nb::str text(std::string_view bytes);

/// Throws InputError unless the value of the argument `name` is from `least` to `most`.
int in_range(const std::string& name, int64_t value, int least, int most);

/// Raises contactnet.InputError for the library's InputError.
void translate_errors();

}  // namespace contactnet::python
