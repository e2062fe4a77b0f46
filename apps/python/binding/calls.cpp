#include "calls.hpp"

#include <unistd.h>

#include <chrono>
#include <exception>
#include <vector>

namespace contactnet::python {
namespace {

using Clock = std::chrono::steady_clock;

struct Call {
  /// Python runs signal handlers on the main thread alone.
  bool hears_signals = gettid() == getpid();
  Clock::time_point last_heard = Clock::now();
  std::optional<nb::python_error> interruption;
  std::vector<std::pair<Severity, std::string>> messages;
};

thread_local Call* current = nullptr;

void keep_message(Severity severity, std::string_view message) {
  if (current != nullptr) current->messages.emplace_back(severity, message);
}

bool may_go_on(const Progress& /*progress*/) {
  // Taking the GIL from a busy thread costs 5 ms.
  constexpr std::chrono::milliseconds interval(100);
  if (current == nullptr || !current->hears_signals) return true;
  if (!current->interruption && Clock::now() - current->last_heard >= interval) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) current->interruption.emplace();
    current->last_heard = Clock::now();
  }
  return !current->interruption;
}

nb::object from_messages(const char* name) {
  return nb::module_::import_("contactnet._messages").attr(name);
}

}  // namespace

const Observer& observer() {
  static const Observer shared{keep_message, may_go_on};
  return shared;
}

ContextOptions context_options(const std::string& device, std::optional<int64_t> threads) {
  return {device, threads ? in_range("threads", *threads, 1, 4096) : 0, observer()};
}

void run(const std::function<void()>& work) {
  Call call;
  std::exception_ptr failure;
  // A signal's handler may make a call within this one.
  Call* const outer = std::exchange(current, &call);
  {
    const nb::gil_scoped_release released;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  current = outer;
  if (call.interruption) throw nb::python_error(std::move(*call.interruption));
  for (const auto& [severity, message] : call.messages) {
    from_messages(severity == Severity::warning ? "warn" : "note")(text(message));
  }
  if (failure) std::rethrow_exception(failure);
}

nb::str text(std::string_view bytes) {
  PyObject* const decoded =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

int in_range(const std::string& name, int64_t value, int least, int most) {
  if (value >= least && value <= most) return static_cast<int>(value);
  throw InputError(name + " must be from " + std::to_string(least) + " to " + std::to_string(most) +
                   ", not " + std::to_string(value));
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& failure, void*) {
    try {
      std::rethrow_exception(failure);
    } catch (const InputError& error) {
      PyErr_SetObject(from_messages("InputError").ptr(), text(error.what()).ptr());
    } catch (const std::runtime_error& error) {
      PyErr_SetObject(PyExc_RuntimeError, text(error.what()).ptr());
    }
  });
}

}  // namespace contactnet::python
