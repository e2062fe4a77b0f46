#include "apps/contactnet-fetch/hub.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <optional>
#include <vector>

#include <contactnet/core/files.hpp>
#include <contactnet/core/numbers.hpp>
#include <contactnet/core/resources.hpp>
#include <contactnet/models/language/esm_files.hpp>
#include <contactnet/models/language/locations.hpp>
#include "apps/contactnet-fetch/http.hpp"

namespace contactnet::app {
namespace fs = std::filesystem;
namespace {

constexpr size_t sha1_digits = 40;
constexpr size_t sha256_digits = 64;

struct RemoteFile {
  std::string name;
  /// SHA-256 for a large file, and for others Git's SHA-1.
  std::string checksum;
  /// 0 if the hub does not say.
  int64_t bytes = 0;
};

bool is_hash(std::string_view text, size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

bool has_checksum(const fs::path& path, const std::string& checksum) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return false;
  const bool as_git = checksum.size() == sha1_digits;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit_ex(hash.get(), as_git ? EVP_sha1() : EVP_sha256(), nullptr);
  if (as_git) {
    const std::string header = fmt::format("blob {}", fs::file_size(path));
    EVP_DigestUpdate(hash.get(), header.c_str(), header.size() + 1);
  }
  for (std::vector<char> piece(1 << 18); file.read(piece.data(), std::ssize(piece)).gcount() > 0;) {
    EVP_DigestUpdate(hash.get(), piece.data(), file.gcount());
  }
  std::vector<unsigned char> digest(checksum.size() / 2);
  EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, "")) == checksum;
}

/// Waits for other processes that download the same file. A file system without locks is no
/// obstacle, as the checksum has the last word.
class FileLock {
 public:
  explicit FileLock(const fs::path& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    flock(descriptor_, LOCK_EX);
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { close(descriptor_); }

 private:
  int descriptor_;
};

class Repository {
 public:
  Repository(const std::string& name, const Observer& observer)
      : name_(name), folder_(hub_cache_folder(name)), observer_(observer) {
    if (const char* chosen = std::getenv("HF_ENDPOINT"); chosen != nullptr && *chosen != 0) {
      endpoint_ = chosen;
      endpoint_.erase(endpoint_.find_last_not_of('/') + 1);
    }
  }

  /// Nothing if the hub has no such file. All files come from the commit of the first.
  std::optional<RemoteFile> look_up(std::string_view file) {
    HttpReply reply = http_head(url_of(file));
    // A large file's redirection carries its checksum, and leads out of the hub.
    for (int hop = 0;
         hop < 10 && !reply.redirect.empty() && !reply.headers.contains("x-linked-etag"); ++hop) {
      reply = http_head(reply.redirect);
    }
    if (reply.status == 401 || reply.status == 403 || reply.status == 404) return {};
    if (reply.status >= 400) {
      throw NetworkError(fmt::format("{}: the server answered {}", url_of(file), reply.status));
    }
    const bool linked = reply.headers.contains("x-linked-etag");
    std::string checksum = reply.headers[linked ? "x-linked-etag" : "etag"];
    if (checksum.starts_with("W/")) checksum.erase(0, 2);
    std::erase(checksum, '"');
    if (revision_ == "main") revision_ = reply.headers["x-repo-commit"];
    if (!is_hash(revision_, sha1_digits) ||
        !(is_hash(checksum, sha1_digits) || is_hash(checksum, sha256_digits))) {
      throw Error(
          fmt::format("{} does not answer as a Hugging Face hub does, with a commit and a "
                      "checksum; check HF_ENDPOINT and any proxy",
                      endpoint_));
    }
    const std::string& size = reply.headers[linked ? "x-linked-size" : "content-length"];
    return RemoteFile{std::string(file), checksum, number_from<int64_t>(size).value_or(0)};
  }

  /// Returns where the file lies in the snapshot.
  fs::path fetch(std::string_view file) {
    const std::optional<RemoteFile> remote = look_up(file);
    if (remote) return fetch(*remote);
    throw InputError(fmt::format("{} has no public model {} with a {}", endpoint_, name_, file));
  }

  fs::path fetch(const RemoteFile& file) const {
    fs::path link = folder_ / "snapshots" / revision_ / file.name;
    if (has_checksum(link, file.checksum)) return link;
    const fs::path blob = folder_ / "blobs" / file.checksum;
    const fs::path locks = folder_.parent_path() / ".locks" / folder_.filename();
    for (const fs::path& needed : {link.parent_path(), blob.parent_path(), locks}) {
      if (std::error_code error; !fs::create_directories(needed, error) && error) {
        throw InputError(needed.string(), error.message() + "; set HF_HOME to another folder");
      }
    }
    const FileLock lock(locks / (file.checksum + ".lock"));
    if (!has_checksum(blob, file.checksum)) download(file, blob);
    fs::remove(link);
    fs::create_symlink(fs::path("../../blobs") / file.checksum, link);
    return link;
  }

  /// Makes the snapshot the one that the model's name stands for.
  void publish() const {
    const fs::path reference = folder_ / "refs" / "main";
    if (fs::exists(reference) && read_file(reference) == revision_) return;
    fs::create_directories(reference.parent_path());
    write_file(reference, revision_);
  }

 private:
  std::string url_of(std::string_view file) const {
    return fmt::format("{}/{}/resolve/{}/{}", endpoint_, name_, revision_, file);
  }

  void download(const RemoteFile& file, const fs::path& blob) const {
    const fs::path partial = blob.string() + ".incomplete";
    const int64_t held = size_of(partial);
    const auto room = static_cast<int64_t>(fs::space(blob.parent_path()).available);
    if (file.bytes - held > room) {
      throw InputError(folder_.string(),
                       fmt::format("{} needs {}, but {} is free; set HF_HOME to another folder",
                                   file.name, format_bytes(file.bytes - held), format_bytes(room)));
    }
    observer_.note(fmt::format("{} {}", held > 0 ? "resuming" : "downloading", file.name));
    complete(file, partial);
    if (has_checksum(partial, file.checksum)) return fs::rename(partial, blob);
    fs::remove(partial);
    // The part from an earlier try may have been at fault.
    if (held > 0) return download(file, blob);
    throw Error(fmt::format("{}: the download does not match the hub's checksum, and was discarded",
                            url_of(file.name)));
  }

  /// Goes on after a break for as long as each try gets further.
  void complete(const RemoteFile& file, const fs::path& partial) const {
    constexpr int64_t megabyte = 1'000'000;
    const std::string stage = file.name + ", MB";
    for (int64_t held = size_of(partial);; held = size_of(partial)) {
      try {
        return http_download(url_of(file.name), partial, [&](int64_t done, int64_t total) {
          observer_.report({stage, done / megabyte, total / megabyte});
        });
      } catch (const NetworkError& error) {
        if (size_of(partial) > held) continue;
        throw Error(fmt::format("{}; run this command again to resume", error.what()));
      }
    }
  }

  static int64_t size_of(const fs::path& path) {
    return fs::exists(path) ? static_cast<int64_t>(fs::file_size(path)) : 0;
  }

  std::string name_;
  fs::path folder_;
  const Observer& observer_;
  std::string endpoint_ = "https://huggingface.co";
  std::string revision_ = "main";
};

}  // namespace

void fetch_from_hub(const std::string& hub_name, const Observer& observer) {
  Repository repository(hub_name, observer);
  // Another kind of model is refused before its weights are downloaded.
  read_esm_config(repository.fetch(esm_config_file));
  repository.fetch(esm_vocabulary_file);
  if (const auto weights = repository.look_up(esm_weights_file)) {
    repository.fetch(*weights);
  } else if (const auto index = repository.look_up(esm_index_file)) {
    for (const std::string& part : read_esm_index(repository.fetch(*index))) repository.fetch(part);
  } else {
    throw InputError(hub_name,
                     "the hub has no safetensors of it; save it to a folder with "
                     "`transformers`, and give that to --language-model");
  }
  repository.publish();
}

}  // namespace contactnet::app
