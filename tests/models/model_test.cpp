#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <highfive/H5File.hpp>
#include <nlohmann/json.hpp>

#include <contactnet/core/archive.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/layers/plan.hpp>
#include "tests/support/devices.hpp"
#include "tests/support/models.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

constexpr ArchiveFormat format{"contactnet model", 2};

}  // namespace

TEST_CASE("a model of format version 1 opens and gives its known output") {
  const Model model = load_model(test::source_path("tests/models/fixtures/model_v1.h5"));
  CHECK(model.kind == ModelKind::rrqnet);
  CHECK(model.notes.at("purpose") == "tests");
  const Context context = test::cpu_context();
  NamedTensors outputs = Plan(context, model.network, {"confidence", "contacts"})
                             .run({{"precision", Tensor::filled({1, 1, 1, 441}, 2)},
                                   {"candidate", Tensor::zeros({1, 1, 1, 1})}});
  CHECK(outputs["confidence"].values()[0] == Catch::Approx(0.7310586));
  CHECK(outputs["contacts"].values()[0] == Catch::Approx(0.8807971));
}

TEST_CASE("a model that is loaded and saved again has the same bytes, and no time stamps") {
  const test::ScratchFolder folder;
  Model model = test::transparent_rrqnet();
  model.kind = ModelKind::rcmpm;
  model.parts[property_part] = test::transparent_rrqnet(3).network;
  save_model(model, folder.path() / "a.h5");
  const Model loaded = load_model(folder.path() / "a.h5");
  CHECK(loaded.kind == ModelKind::rcmpm);
  CHECK(loaded.graph(property_part).nodes()[2].weights[0].values()[0] == 3);
  save_model(loaded, folder.path() / "b.h5");
  CHECK(read_file(folder.path() / "a.h5") == read_file(folder.path() / "b.h5"));

  const HighFive::File file(folder.path() / "a.h5");
  CHECK(file.getGroup("/").getInfo().getCreationTime() == 0);
  CHECK(file.getGroup("texts").getInfo().getCreationTime() == 0);
  CHECK(file.getDataSet("texts/kind").getInfo().getCreationTime() == 0);
}

TEST_CASE("weights that are not finite are never saved over a good model") {
  const test::ScratchFolder folder;
  const auto path = folder.write("a.h5", "earlier");
  CHECK_THROWS_WITH(save_model(test::transparent_rrqnet(NAN), path),
                    ContainsSubstring("'gate' has weights that are not finite"));
  CHECK(read_file(path) == "earlier");
}

TEST_CASE("a model whose checksums hold but whose network is wrong is refused") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "a.h5";
  save_model(test::transparent_rrqnet(), path);
  ArchiveContents contents = Archive(path, format).contents();
  json network = json::parse(contents.texts["network"]);
  json& gate = network["nodes"][2];
  std::string cause;
  SECTION("a cycle") {
    gate["inputs"] = {5};
    cause = "reads a layer that is not before it";
  }
  SECTION("a huge layer") {
    gate["settings"]["outputs"] = "4000000000000";
    cause = "4000000000000 channels";
  }
  SECTION("an unknown layer") {
    gate["layer"] = "attention";
    cause = "no layer of kind 'attention'";
  }
  SECTION("a field of another type") {
    gate["inputs"] = "precision";
    cause = "description of 'network' is invalid";
  }
  SECTION("a missing weight") {
    contents.tensors.erase("network.2.bias");
    cause = "'network.2.bias' is missing";
  }
  SECTION("an infinite weight") {
    contents.tensors["network.2.bias"].values()[0] = INFINITY;
    cause = "not finite";
  }
  contents.texts["network"] = network.dump();
  write_archive(path, format, contents);
  CHECK_THROWS_AS(load_model(path), InputError);
  CHECK_THROWS_WITH(load_model(path), ContainsSubstring("a.h5: ") && ContainsSubstring(cause));
}

TEST_CASE("a model file cannot claim more than it holds, or lead to another file") {
  const test::ScratchFolder folder;
  const auto path = folder.path() / "a.h5";
  const auto other = folder.path() / "other.h5";
  save_model(test::transparent_rrqnet(), path);
  save_model(test::transparent_rrqnet(), other);
  std::string cause;
  {
    HighFive::File file(path, HighFive::File::ReadWrite);
    SECTION("a huge shape") {
      file.createDataSet<float>("tensors/x", HighFive::DataSpace({1 << 20, 1 << 20}), [] {
        HighFive::DataSetCreateProps chunked;
        chunked.add(HighFive::Chunking(8, 8));
        return chunked;
      }());
      cause = "larger than the file";
    }
    SECTION("an external link") {
      file.createExternalLink("tensors/x", other, "tensors/network.2.bias");
      cause = "link to elsewhere";
    }
    SECTION("external storage") {
      HighFive::RawPropertyList<HighFive::PropertyType::DATASET_CREATE> external;
      external.add(H5Pset_external, other.c_str(), 0, 4);
      file.createDataSet<float>("tensors/x", HighFive::DataSpace({1}), external);
      cause = "stored in another file";
    }
    SECTION("a newer version") {
      file.getAttribute("version").write(3);
      cause = "version 3 is newer";
    }
  }
  CHECK_THROWS_WITH(load_model(path), ContainsSubstring(cause));
}

}  // namespace contactnet
