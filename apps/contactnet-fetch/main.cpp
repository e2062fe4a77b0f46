// `contactnet fetch` is a program of its own, so that no other command loads libcurl.

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include <contactnet/models/language/language_model.hpp>
#include <contactnet/models/language/locations.hpp>
#include "apps/common/output.hpp"
#include "apps/common/program.hpp"
#include "apps/contactnet-fetch/http.hpp"
#include "apps/contactnet-fetch/hub.hpp"

namespace contactnet::app {
namespace {

struct Arguments {
  std::string name = "esm2";
  CommonOptions common;
};

void fetch(const Arguments& arguments) {
  const std::string name = hub_name(arguments.name);
  if (name.empty()) {
    throw InputError(arguments.name, "give esm2, or a hub name such as facebook/esm2_t6_8M_UR50D");
  }
  ContextOptions options = arguments.common.context();
  options.device = "cpu";
  const Context context(options);
  try {
    fetch_from_hub(name, context.observer());
  } catch (const NetworkError& error) {
    if (main_snapshot(hub_cache_folder(name)).empty()) throw;
    context.observer().warn(fmt::format("keeping the copy that is here: {}", error.what()));
  }
  // Loading checks the files, and leaves the packed weights for the first real run.
  const std::string folder = main_snapshot(hub_cache_folder(name));
  const LanguageModel model(context, folder);
  if (!arguments.common.json) return fmt::print("{}\n", folder);
  print_json({{"model", name}, {"folder", folder}, {"fingerprint", model.fingerprint()}});
}

}  // namespace
}  // namespace contactnet::app

int main(int argc, char** argv) {
  using namespace contactnet::app;
  return run_program("contactnet", argc, argv, [](CLI::App& app) {
    const auto arguments = std::make_shared<Arguments>();
    app.name("contactnet fetch");
    app.description("Download a protein language model, and print the folder that holds it.");
    app.add_option("model", arguments->name, "esm2 (2.6 GB), or a name on the Hugging Face hub")
        ->capture_default_str();
    arguments->common.add_to(app);
    app.footer(
        "HF_HOME says where it goes, HF_ENDPOINT names a mirror, and https_proxy a proxy.\n\n"
        "Examples:\n"
        "  contactnet fetch\n"
        "  contactnet fetch facebook/esm2_t12_35M_UR50D");
    app.callback([=] { fetch(*arguments); });
  });
}
