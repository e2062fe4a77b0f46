#include <contactnet/layers/replays.hpp>

#include <algorithm>
#include <typeinfo>

#include <contactnet/layers/fused.hpp>
#include <contactnet/layers/registry.hpp>

namespace contactnet {
namespace {

/// Any other might do work on the host, which a replay would leave out.
bool is_own(const Layer& layer, const LayerRegistry& registry) {
  const std::type_info& type = typeid(layer);
  if (type == typeid(FusedPass) || type == typeid(SymmetricTriangle) || type == typeid(Widen))
    return true;
  try {
    const auto made = registry.make(layer.kind(), layer.settings());
    const Layer& own = *made;
    return type == typeid(own);
  } catch (const InputError&) {
    return false;
  }
}

std::vector<int64_t> key_of(std::span<const LayerCall> calls, const Tensor& arena) {
  std::vector<int64_t> key;
  const auto add_address = [&](const void* at) { key.push_back(reinterpret_cast<intptr_t>(at)); };
  add_address(arena.data<void>());
  for (const LayerCall& call : calls) {
    add_address(call.prepared);
    add_address(call.weights.data());
    for (const auto* tensors : {&call.inputs, &call.outputs, &call.scratch}) {
      for (const Tensor& tensor : *tensors) {
        add_address(tensor.data<void>());
        key.insert(key.end(), tensor.shape().begin(), tensor.shape().end());
      }
    }
  }
  return key;
}

}  // namespace

Replays::Replays(const Context& context, std::span<const Node> nodes)
    : recorder_(dynamic_cast<Recorder*>(&context.kernels())) {
  if (recorder_ == nullptr) return;
  const LayerRegistry registry;
  const auto is_foreign = [&](const Node& node) {
    return node.layer && !is_own(*node.layer, registry);
  };
  if (std::ranges::any_of(nodes, is_foreign)) recorder_ = nullptr;
}

bool Replays::replay(std::span<const LayerCall> calls, const Tensor& arena,
                     const std::function<void()>& work) {
  constexpr size_t fewest_calls = 4;
  constexpr size_t most_known = 32;
  if (recorder_ == nullptr || calls.size() < fewest_calls) return false;
  if (known_.size() > most_known) known_.clear();
  const auto [entry, is_new] = known_.try_emplace(key_of(calls, arena));
  if (is_new) return false;
  Recorder::Replay& recorded = entry->second;
  if (!recorded) recorded = recorder_->record(work);
  if (!recorded) {
    recorder_ = nullptr;
    return false;
  }
  recorded();
  return true;
}

}  // namespace contactnet
