#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/manifest.hpp>
#include <contactnet/data/plot.hpp>
#include <contactnet/data/profile.hpp>
#include "tests/fuzz/fuzzing.hpp"

void contactnet::fuzz::read(std::string_view bytes) {
  allowing_refusal([&] { kind_of(bytes, "f"); });
  allowing_refusal([&] { format_profile(parse_profile(bytes, "f")); });
  allowing_refusal([&] { plot_training(bytes, std::string(bytes.substr(0, 40))); });
  allowing_refusal([&] {
    for (const ManifestRow& row : parse_manifest(bytes, "f")) {
      require((std::filesystem::path("out") / row.id).lexically_normal().parent_path() == "out");
    }
  });
}
