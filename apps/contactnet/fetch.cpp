#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include <contactnet/core/error.hpp>
#include "apps/contactnet/commands.hpp"

namespace contactnet::app {

void add_fetch_command(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("fetch", "Download a language model; no other command uses the network");
  command.prefix_command()->fallthrough(false)->set_help_flag();
  command.callback([&command] {
    std::string program =
        std::filesystem::canonical("/proc/self/exe").replace_filename("contactnet-fetch");
    std::vector<std::string> words = command.remaining();
    std::vector<char*> pointers{program.data()};
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    execv(program.c_str(), pointers.data());
    throw Error(fmt::format("cannot run {}: {}", program, std::strerror(errno)));
  });
}

}  // namespace contactnet::app
