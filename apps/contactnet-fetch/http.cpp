#include "apps/contactnet-fetch/http.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include <contactnet/core/version.hpp>

namespace contactnet::app {
namespace fs = std::filesystem;
namespace {

/// libcurl's own default lies where it was built, which an installed copy may not have.
const char* certificate_file() {
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (const char* path = std::getenv(variable); path != nullptr && *path != 0) return path;
  }
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return nullptr;
}

class Request {
 public:
  explicit Request(const std::string& url) : url_(url) {
    if (!handle_) throw std::bad_alloc();
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, fmt::format("contactnet/{}", version()).c_str());
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_CONNECTTIMEOUT, 20L);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, 120L);
    if (const char* certificates = certificate_file()) {
      set(CURLOPT_CAINFO, certificates);
      set(CURLOPT_PROXY_CAINFO, certificates);
    }
  }

  CURL* handle() const { return handle_.get(); }
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle(), option, value);
  }
  template <typename Value>
  Value get(CURLINFO item) const {
    Value value{};
    curl_easy_getinfo(handle(), item, &value);
    return value;
  }
  void check(CURLcode code) const {
    if (code == CURLE_OK) return;
    throw NetworkError(
        fmt::format("{}: {}", url_, cause_[0] != 0 ? cause_.data() : curl_easy_strerror(code)));
  }

 private:
  std::string url_;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
};

[[noreturn]] void fail_to_write(const fs::path& path) {
  throw Error(fmt::format("{}: cannot write: {}", path.string(), std::strerror(errno)));
}

}  // namespace

HttpReply http_head(const std::string& url) {
  Request request(url);
  request.set(CURLOPT_NOBODY, 1L);
  request.check(curl_easy_perform(request.handle()));
  HttpReply reply{.status = request.get<long>(CURLINFO_RESPONSE_CODE)};
  if (const char* target = request.get<char*>(CURLINFO_REDIRECT_URL)) reply.redirect = target;
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(request.handle(), CURLH_HEADER, -1, header)) != nullptr;) {
    std::string name = header->name;
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    reply.headers[name] = header->value;
  }
  return reply;
}

void http_download(const std::string& url, const fs::path& path,
                   const std::function<void(int64_t, int64_t)>& progress) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "abe"), std::fclose);
  if (!file) fail_to_write(path);
  const auto held = static_cast<curl_off_t>(fs::file_size(path));
  auto report = [&](curl_off_t done, curl_off_t total) { progress(held + done, held + total); };
  const curl_xferinfo_callback on_progress = [](void* state, curl_off_t total, curl_off_t done,
                                                curl_off_t, curl_off_t) {
    if (total > 0) (*static_cast<decltype(report)*>(state))(done, total);
    return 0;
  };

  Request request(url);
  request.set(CURLOPT_FOLLOWLOCATION, 1L);
  request.set(CURLOPT_MAXREDIRS, 10L);
  request.set(CURLOPT_FAILONERROR, 1L);
  request.set(CURLOPT_RESUME_FROM_LARGE, held);
  request.set(CURLOPT_WRITEDATA, file.get());
  request.set(CURLOPT_NOPROGRESS, 0L);
  request.set(CURLOPT_XFERINFOFUNCTION, on_progress);
  request.set(CURLOPT_XFERINFODATA, &report);
  const CURLcode code = curl_easy_perform(request.handle());
  if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0 ||
      fsync(fileno(file.get())) != 0) {
    fail_to_write(path);
  }
  if (code == CURLE_RANGE_ERROR && held > 0) {
    fs::resize_file(path, 0);
    return http_download(url, path, progress);
  }
  request.check(code);
}

}  // namespace contactnet::app
