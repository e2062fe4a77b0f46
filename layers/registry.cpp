#include <contactnet/layers/registry.hpp>

#include <fmt/format.h>

#include <contactnet/layers/channels.hpp>
#include <contactnet/layers/convolution.hpp>
#include <contactnet/layers/normalisation.hpp>
#include <contactnet/layers/pairs.hpp>
#include <contactnet/layers/pointwise.hpp>
#include <contactnet/layers/transformer.hpp>

namespace contactnet {

LayerRegistry::LayerRegistry() {
  add<Activate>();
  add<Add>();
  add<Concatenate>();
  add<Convolution>();
  add<Embedding>();
  add<Gather>();
  add<LayerNorm>();
  add<Linear>();
  add<Norm>();
  add<OuterSum>();
  add<ProductCorrection>();
  add<Propagate>();
  add<RotaryAttention>();
  add<Softmax>();
  add<Symmetrise>();
  add<TakeChannel>();
  add<Triangle>();
}

std::shared_ptr<const Layer> LayerRegistry::make(std::string_view kind,
                                                 const LayerSettings& settings) const {
  const auto reader = readers_.find(kind);
  if (reader == readers_.end())
    throw InputError(fmt::format("there is no layer of kind '{}'", kind));
  return reader->second(settings);
}

}  // namespace contactnet
