#pragma once

#include <functional>
#include <string>
#include <thread>

namespace contactnet::test {

/// Listens on a free port of 127.0.0.1. For each connection it reads an HTTP request's head, sends
/// the bytes that `answer` makes of it, and hangs up.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::function<std::string(const std::string&)> answer);
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer();

  const std::string& url() const { return url_; }

 private:
  int listener_;
  std::string url_;
  std::thread thread_;
};

}  // namespace contactnet::test
