#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include <contactnet/core/error.hpp>

namespace contactnet::app {

/// The server could not be reached, or broke off.
class NetworkError : public Error {
 public:
  using Error::Error;
};

struct HttpReply {
  long status = 0;
  /// By their names in lower case.
  std::map<std::string, std::string> headers;
  /// Where a redirection points; otherwise empty.
  std::string redirect;
};

// Both go through the proxies that the environment names, and throw NetworkError.

/// Follows no redirection.
HttpReply http_head(const std::string& url);

/// Adds to `path` what it lacks of the resource, or writes it anew if the server cannot resume.
/// `progress` gets the bytes so far and in all, and must not throw.
void http_download(const std::string& url, const std::filesystem::path& path,
                   const std::function<void(int64_t, int64_t)>& progress);

}  // namespace contactnet::app
