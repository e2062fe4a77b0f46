#include <contactnet/layers/layer.hpp>

#include <fmt/format.h>

#include <contactnet/layers/checks.hpp>

namespace contactnet {

std::vector<Shape> Layer::output_shapes(std::span<const Shape> inputs,
                                        std::span<const ValueType> outputs) const {
  const int64_t images = inputs[0][0];
  const int64_t width = inputs[0][2];
  int64_t free_height = 0;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Shape& input = inputs[index];
    const Domain domain = input_domain(index);
    if (domain == Domain::image && free_height == 0) free_height = input[1];
    Shape expected = ValueType{domain, input[3]}.shape(width, images);
    if (domain == Domain::image) expected[1] = free_height;
    require_shape(input, expected);
  }
  std::vector<Shape> shapes;
  for (const ValueType& output : outputs) {
    shapes.push_back(output.shape(width, images));
    if (output.domain == Domain::image && free_height != 0) shapes.back()[1] = free_height;
  }
  return shapes;
}

void Layer::backward(const LayerCall&, const LayerGradients&) const {
  throw Error(
      fmt::format("a layer of kind '{}' has no backward pass, so it cannot be trained, "
                  "nor anything before it",
                  kind()));
}

}  // namespace contactnet
