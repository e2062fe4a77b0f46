#include "tests/apps/loopback_server.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <utility>

namespace contactnet::test {

LoopbackServer::LoopbackServer(std::function<std::string(const std::string&)> answer)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    close(listener_);
    SKIP("no loopback network");
  }
  url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  thread_ = std::thread([this, answer = std::move(answer)] {
    for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
         close(client)) {
      std::string request;
      for (char byte = 0; !request.ends_with("\r\n\r\n") && read(client, &byte, 1) == 1;) {
        request += byte;
      }
      const std::string reply = answer(request);
      send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  });
}

LoopbackServer::~LoopbackServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

}  // namespace contactnet::test
