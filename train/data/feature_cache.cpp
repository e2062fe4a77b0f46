#include <contactnet/train/data/feature_cache.hpp>

#include <algorithm>
#include <utility>

#include <contactnet/core/random.hpp>

namespace contactnet {
namespace {

constexpr ArchiveFormat format{"contactnet features", 1};

}  // namespace

FeatureCache::FeatureCache(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
}

std::filesystem::path FeatureCache::path_of(const Chain& chain,
                                            const CachedFeature& feature) const {
  const std::string truth = feature.reads_truth ? "-" + fingerprint_of(chain.native) : "";
  return folder_ / (chain.fingerprint + truth + "." + feature.name + ".h5");
}

void FeatureCache::store(const Context& context, const Chain& chain,
                         const CachedFeature& feature) const {
  write_archive(path_of(chain, feature), format,
                {.texts = {{"alignment", chain.fingerprint}, {"feature", feature.name}},
                 .tensors = feature.compute(context, chain)});
}

void FeatureCache::fill(const Context& context, const std::vector<Chain>& chains,
                        const CachedFeature& feature) const {
  const auto missing = [&](const Chain* chain) {
    return !std::filesystem::exists(path_of(*chain, feature));
  };
  std::vector<const Chain*> todo;
  for (const Chain& chain : chains) {
    if ((!feature.wanted || feature.wanted(chain)) && missing(&chain)) todo.push_back(&chain);
  }
  if (todo.empty()) return;
  std::ranges::shuffle(todo, Random{std::random_device()()}.engine());
  const Context quiet({context.device_name(), context.threads()});
  const std::string stage = "computing " + feature.name;
  for (int64_t index = 0; index < std::ssize(todo); ++index) {
    if (missing(todo[index])) store(quiet, *todo[index], feature);
    context.observer().report({stage, index + 1, std::ssize(todo)});
  }
}

void FeatureCache::read(const Chain& chain, const CachedFeature& feature,
                        const std::function<void(const Archive&)>& use) const {
  try {
    const Archive entry(path_of(chain, feature), format);
    if (entry.text("alignment") == chain.fingerprint && entry.text("feature") == feature.name) {
      return use(entry);
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the entry is replaced below
  }
  // On the CPU, since readers run beside the thread that is using the GPU.
  store(Context({.device = "cpu"}), chain, feature);
  use(Archive(path_of(chain, feature), format));
}

Tensor FeatureCache::tensor(const Chain& chain, const CachedFeature& feature,
                            std::string_view name) const {
  Tensor result;
  read(chain, feature, [&](const Archive& entry) { result = entry.tensor(name); });
  return result;
}

}  // namespace contactnet
