#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <contactnet/core/files.hpp>
#include <contactnet/data/contact_map.hpp>
#include <contactnet/models/language/language_model.hpp>
#include "tests/apps/loopback_server.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/language.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/tensors.hpp"

namespace contactnet::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

const std::string commit(40, 'c');
const std::string sequence = "MKVLAGHWDESTRPQ";

/// The tiny model, as esm2, on a server that answers as the hub does.
class Hub : public TinyEsm {
 public:
  struct Faults {
    /// The most bytes of the weights that one reply brings, and that all of them do.
    size_t a_reply = std::string::npos;
    size_t in_all = std::string::npos;
    bool ignores_ranges = false;
    bool corrupts = false;
    bool is_down = false;
  };

  Hub() {
    for (const std::string name : {"config.json", "vocab.txt"}) {
      const std::string& bytes = files_[name] = read_file(folder / name);
      const std::string command =
          fmt::format(R"((printf 'blob {}\0'; cat {}) | sha1sum)", bytes.size(), name);
      checksums_[name] = run_command(folder, command).out.substr(0, 40);
    }
  }

  Outcome run(const std::string& arguments, const std::string& variables = "") const {
    return run_command(scratch.path(),
                       fmt::format("env HF_HUB_CACHE= HUGGINGFACE_HUB_CACHE= no_proxy= NO_PROXY= "
                                   "all_proxy= ALL_PROXY= http_proxy= HF_HOME=home HF_ENDPOINT={}/ "
                                   "{} contactnet {} --device cpu",
                                   server.url(), variables, arguments));
  }
  void set_faults(const Faults& faults) {
    const std::lock_guard lock(mutex_);
    faults_ = faults;
  }
  /// Where each download of the weights since the last call began.
  std::vector<size_t> take_starts() {
    const std::lock_guard lock(mutex_);
    return std::exchange(starts_, {});
  }
  bool has_weights() const { return read_file(snapshot / "model.safetensors") == weight_bytes; }

  std::string answer(const std::string& request) {
    const std::lock_guard lock(mutex_);
    if (faults_.is_down) return "";
    std::string method;
    std::string path;
    std::istringstream(request) >> method >> path;
    const std::string name = path.substr(path.rfind('/') + 1);
    if (path.ends_with("/storage/weights")) return send_weights(request);
    if (path.find("/facebook/esm2_t33_650M_UR50D/resolve/") == std::string::npos) {
      return head("401 Unauthorized", 0, "");
    }
    if (name == "model.safetensors") {
      return head("302 Found", 0,
                  fmt::format("Location: /storage/weights\r\nX-Linked-Etag: \"{}\"\r\n"
                              "X-Linked-Size: {}\r\n",
                              weight_checksum, weight_bytes.size()));
    }
    return head("200 OK", files_[name].size(),
                fmt::format("ETag: W/\"{}\"\r\n", checksums_[name])) +
           (method == "GET" ? files_[name] : "");
  }

  const std::string weight_bytes = read_file(folder / "model.safetensors");
  const std::string weight_checksum =
      run_command(folder, "sha256sum model.safetensors").out.substr(0, 64);
  const fs::path cached = scratch.path() / "home/hub/models--facebook--esm2_t33_650M_UR50D";
  const fs::path snapshot = cached / "snapshots" / commit;
  const fs::path partial = cached / "blobs" / (weight_checksum + ".incomplete");

 private:
  static std::string head(const char* status, size_t bytes, const std::string& headers) {
    return fmt::format(
        "HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: {}\r\n"
        "X-Repo-Commit: {}\r\n{}\r\n",
        status, bytes, commit, headers);
  }

  std::string send_weights(const std::string& request) {
    const size_t range = faults_.ignores_ranges ? std::string::npos : request.find("bytes=");
    const size_t start = range == std::string::npos ? 0 : std::stoul(request.substr(range + 6));
    const size_t size = weight_bytes.size();
    starts_.push_back(start);
    if (start >= size) return head("416 Range Not Satisfiable", 0, "");
    std::string body = weight_bytes.substr(start, std::min(faults_.a_reply, faults_.in_all));
    faults_.in_all -= body.size();
    if (faults_.corrupts) body.back() ^= 1;
    if (start == 0) return head("200 OK", size, "") + body;
    return head("206 Partial Content", size - start,
                fmt::format("Content-Range: bytes {}-{}/{}\r\n", start, size - 1, size)) +
           body;
  }

  std::mutex mutex_;
  Faults faults_;
  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> checksums_;
  std::vector<size_t> starts_;

 public:
  const LoopbackServer server{[this](const std::string& request) { return answer(request); }};
};

using Starts = std::vector<size_t>;

TEST_CASE_METHOD(Hub, "fetch fills the hub's cache once, and couplings reads it", "[language]") {
  const std::string couplings = "couplings --method esm2 -o out.npy --sequence " + sequence;
  const Outcome missing = run(couplings);
  CHECK(missing.exit_code == 2);
  CHECK_THAT(missing.err, ContainsSubstring("contactnet fetch esm2"));
  CHECK(take_starts().empty());

  const Outcome fetched = run("fetch");
  REQUIRE(fetched.exit_code == 0);
  CHECK(fs::equivalent(scratch.path() / fetched.out.substr(0, fetched.out.size() - 1), snapshot));
  CHECK(has_weights());
  CHECK(!fs::is_empty(packed_folder));
  CHECK(nlohmann::json::parse(run("fetch esm2 --json").out)["model"] ==
        "facebook/esm2_t33_650M_UR50D");
  CHECK(take_starts() == Starts{0});
  CHECK(run(couplings).exit_code == 0);

  set_faults({.is_down = true});
  CHECK_THAT(run("fetch").err, ContainsSubstring("warning: keeping the copy"));
  set_faults({});
  write_file(snapshot / "model.safetensors", weight_bytes.substr(0, 9000));
  CHECK(run(couplings).exit_code == 2);
  CHECK(run("fetch").exit_code == 0);
  CHECK(has_weights());
}

TEST_CASE_METHOD(Hub, "fetch resumes, within a run and after one", "[language]") {
  set_faults({.a_reply = 5000, .in_all = 10000});
  const Outcome broken = run("fetch");
  CHECK(broken.exit_code == 1);
  CHECK_THAT(broken.err, ContainsSubstring("again to resume"));
  CHECK(take_starts() == Starts{0, 5000, 10000});
  CHECK(!fs::exists(cached / "refs"));

  Starts expected{10000};
  SECTION("from where it stopped") {
    set_faults({});
  }
  SECTION("from the start, if the server cannot") {
    set_faults({.ignores_ranges = true});
    expected = {0, 0};
  }
  SECTION("from the start, if the part was damaged") {
    set_faults({});
    write_file(partial, std::string(10000, 'x'));
    expected = {10000, 0};
  }
  SECTION("with nothing left to get") {
    set_faults({});
    write_file(partial, weight_bytes);
    expected = {weight_bytes.size()};
  }
  REQUIRE(run("fetch").exit_code == 0);
  CHECK(take_starts() == expected);
  CHECK(has_weights());
}

TEST_CASE_METHOD(Hub, "fetch keeps nothing that fails its checksum", "[language]") {
  set_faults({.corrupts = true});
  const Outcome outcome = run("fetch");
  CHECK(outcome.exit_code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("model.safetensors") && ContainsSubstring("checksum"));
  CHECK(!fs::exists(partial));
  CHECK(!fs::exists(snapshot / "model.safetensors"));
}

TEST_CASE_METHOD(Hub, "fetch goes through a proxy", "[language]") {
  const LoopbackServer proxy([&](const std::string& request) { return answer(request); });
  const LoopbackServer silent([](const std::string&) { return ""; });
  CHECK(run("fetch", "HF_ENDPOINT=" + silent.url()).exit_code == 1);
  REQUIRE(run("fetch", "HF_ENDPOINT=" + silent.url() + " http_proxy=" + proxy.url()).exit_code ==
          0);
  CHECK(has_weights());
}

TEST_CASE_METHOD(Hub, "fetch names what is wrong with a name or a server", "[language]") {
  for (const char* name : {"nobody/nothing", "esm3", "../up"}) {
    const Outcome outcome = run(fmt::format("fetch {}", name));
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(name));
  }
  const LoopbackServer portal([](const std::string&) { return "HTTP/1.1 200 OK\r\n\r\n"; });
  CHECK_THAT(run("fetch", "HF_ENDPOINT=" + portal.url()).err, ContainsSubstring("HF_ENDPOINT"));
  CHECK_THAT(run("fetch --help").out, ContainsSubstring("contactnet fetch facebook/"));
  CHECK(!fs::exists(scratch.path() / "home"));
}

TEST_CASE_METHOD(TinyEsm, "couplings writes the language model's contacts", "[language]") {
  const Context context = cpu_context();
  const auto run = [&](const std::string& arguments) {
    return run_command(scratch.path(),
                       "contactnet couplings --device cpu --language-model tiny-esm "
                       "-o out.npy " +
                           arguments);
  };
  const auto holds = [&](const std::string& query, bool exact) {
    const Tensor contacts = LanguageModel(context, folder, {.exact = exact}).run(query).contacts;
    return worst_error(context, matrix_from_map(read_contact_map(scratch.path() / "out.npy")),
                       matrix_from_map(map_from_matrix(contacts))) < 1e-6;
  };
  REQUIRE(run("--method esm2 --exact --sequence " + sequence).exit_code == 0);
  CHECK(holds(sequence, true));
  scratch.write("two.fasta", ">two\nMKVLAGHW:DESTRPQ\n");
  CHECK(nlohmann::json::parse(run("--sequence two.fasta --json").out)["length"] == 15);
  CHECK(holds("MKVLAGHW:DESTRPQ", false));
  scratch.write("rows.aln", sequence + "\nAAAAAAAAAAAAAAA\n");
  REQUIRE(run("--msa rows.aln").exit_code == 0);
  CHECK(holds(sequence, false));
  CHECK(run("--msa rows.aln --method mi").exit_code == 2);
}

}  // namespace
}  // namespace contactnet::test
