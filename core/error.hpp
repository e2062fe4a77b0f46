#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace [[gnu::visibility("default")]] contactnet {

/// Any failure that the library reports.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's file, option or job size is at fault. Reads as "FILE:LINE: CAUSE".
class InputError : public Error {
 public:
  explicit InputError(const std::string& cause) : Error(cause) {}
  InputError(const std::string& file, const std::string& cause) : Error(file + ": " + cause) {}
  InputError(const std::string& file, int64_t line, const std::string& cause)
      : InputError(file + ":" + std::to_string(line), cause) {}
};

/// A progress callback asked for the work to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace contactnet
