// cuDNN's graph API, for single convolutions of packed tensors with their channels last.

#include <cblas.h>
#include <cudnn.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <map>
#include <vector>

#include "tests/gpu/double/card.hpp"
#include "tests/gpu/double/matrices.hpp"
#include "tests/gpu/double/memory.hpp"
#include "tests/gpu/double/streams.hpp"

struct cudnnContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
};

using namespace gpu_double;

namespace {

constexpr int64_t workspace_bytes = 4096;

struct Descriptor {
  cudnnBackendDescriptorType_t kind;
  std::map<cudnnBackendAttributeName_t, std::vector<int64_t>> attributes;

  const std::vector<int64_t>& all(cudnnBackendAttributeName_t name) const {
    const auto found = attributes.find(name);
    if (found == attributes.end()) fail("a cuDNN descriptor lacks an attribute");
    return found->second;
  }
  int64_t one(cudnnBackendAttributeName_t name) const { return all(name).at(0); }
  const Descriptor& part(cudnnBackendAttributeName_t name) const {
    return *std::bit_cast<const Descriptor*>(one(name));
  }
};

Descriptor& descriptor(cudnnBackendDescriptor_t handle) {
  return *static_cast<Descriptor*>(static_cast<void*>(handle));
}

/// Activations, or a filter whose `count` is its outputs.
struct Images {
  Images(const Descriptor& tensor, const Descriptor& addresses) {
    const std::vector<int64_t>& extents = tensor.all(CUDNN_ATTR_TENSOR_DIMENSIONS);
    count = extents.at(0);
    channels = extents.at(1);
    height = extents.at(2);
    width = extents.at(3);
    const std::vector<int64_t> packed{height * width * channels, 1, width * channels, channels};
    if (tensor.all(CUDNN_ATTR_TENSOR_STRIDES) != packed) fail("these strides are not modelled");

    const std::vector<int64_t>& ids = addresses.all(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    const auto slot = std::ranges::find(ids, tensor.one(CUDNN_ATTR_TENSOR_UNIQUE_ID)) - ids.begin();
    const int64_t address = addresses.all(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(slot);
    const int64_t type = tensor.one(CUDNN_ATTR_TENSOR_DATA_TYPE);
    const cudaDataType narrow_type = type == CUDNN_DATA_HALF ? CUDA_R_16F : CUDA_R_16BF;
    data = {std::bit_cast<void*>(address), type == CUDNN_DATA_FLOAT ? CUDA_R_32F : narrow_type,
            size(), 1, size()};
    const auto turn = take_turn();
    require_on_card(data.first, size() * data.element_bytes(),
                    tensor.one(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT));
  }

  int64_t size() const { return count * height * width * channels; }

  int64_t count;
  int64_t channels;
  int64_t height;
  int64_t width;
  Operand data;
};

struct Convolution {
  /// Otherwise it writes the filter's gradient.
  bool forward;
  Images input;
  Images filter;
  Images output;
  std::vector<int64_t> padding;
  std::vector<int64_t> dilation;

  bool shapes_agree() const {
    return output.height == input.height + 2 * padding[0] - (filter.height - 1) * dilation[0] &&
           output.width == input.width + 2 * padding[1] - (filter.width - 1) * dilation[1] &&
           input.count == output.count && input.channels == filter.channels &&
           output.channels == filter.count;
  }

  /// A product for each row of the output and each tap.
  void run() const {
    const std::vector<float> x = input.data.read();
    std::vector<float> w = forward ? filter.data.read() : std::vector<float>(filter.size());
    std::vector<float> y = forward ? std::vector<float>(output.size()) : output.data.read();
    const int64_t inputs = input.channels;
    const int64_t outputs = output.channels;
    const int64_t taps = filter.height * filter.width;
    for (int64_t line = 0; line < output.count * output.height; ++line) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t row = line % output.height + tap / filter.width * dilation[0] - padding[0];
        const int64_t shift = tap % filter.width * dilation[1] - padding[1];
        const int64_t first = std::max<int64_t>(0, -shift);
        const int64_t pixels = std::min(output.width, input.width - shift) - first;
        if (row < 0 || row >= input.height || pixels <= 0) continue;
        const int64_t input_line = line / output.height * input.height + row;
        const float* from = &x[(input_line * input.width + first + shift) * inputs];
        float* to = &y[(line * output.width + first) * outputs];
        if (forward) {
          cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, pixels, outputs, inputs, 1, from,
                      inputs, &w[tap * inputs], taps * inputs, 1, to, outputs);
        } else {
          cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, outputs, inputs, pixels, 1, to,
                      outputs, from, inputs, 1, &w[tap * inputs], taps * inputs);
        }
      }
    }
    if (has_fault("convolution")) y[0] += 1;
    forward ? output.data.write(y) : filter.data.write(w);
  }
};

Convolution describe(const Descriptor& plan, const Descriptor& addresses) {
  const Descriptor& operation = plan.part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG)
                                    .part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH)
                                    .part(CUDNN_ATTR_OPERATIONGRAPH_OPS);
  const bool forward = operation.kind == CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR;
  const auto part = [&](auto if_forward, auto otherwise) -> const Descriptor& {
    return operation.part(forward ? if_forward : otherwise);
  };
  const Descriptor& settings = part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC);
  const Descriptor& input = part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                                 CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X);
  const Descriptor& filter = part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                                  CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW);
  const Descriptor& output = part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
                                  CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY);
  return {forward,
          {input, addresses},
          {filter, addresses},
          {output, addresses},
          settings.all(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS),
          settings.all(CUDNN_ATTR_CONVOLUTION_DILATIONS)};
}

}  // namespace

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

size_t cudnnGetVersion() {
  return CUDNN_VERSION;
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  return status == CUDNN_STATUS_BAD_PARAM ? "CUDNN_STATUS_BAD_PARAM"
                                          : "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED";
}

void cudnnGetLastErrorString(char* text, size_t room) {
  std::snprintf(text, room, "%s",
                has_fault("cudnn") ? "cannot load libcudnn_engines_precompiled.so" : "");
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t kind,
                                           cudnnBackendDescriptor_t* handle) {
  *handle = static_cast<cudnnBackendDescriptor_t>(static_cast<void*>(new Descriptor{kind}));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t handle) {
  delete &descriptor(handle);
  return CUDNN_STATUS_SUCCESS;
}

// The real library loads its engines only when it is first asked for one.
cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t handle) {
  const bool needs_engines = descriptor(handle).kind == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR;
  return needs_engines && has_fault("cudnn") ? CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED
                                             : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t count,
                                       const void* values) {
  std::vector<int64_t>& stored = descriptor(handle).attributes[name];
  if (type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_HANDLE ||
      type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    stored.assign(static_cast<const int64_t*>(values), static_cast<const int64_t*>(values) + count);
  } else {
    stored.assign(static_cast<const int32_t*>(values), static_cast<const int32_t*>(values) + count);
  }
  return CUDNN_STATUS_SUCCESS;
}

// There is one engine, and it has no notes.
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t /*type*/, int64_t room,
                                       int64_t* count, void* values) {
  *count = name != CUDNN_ATTR_ENGINE_NUMERICAL_NOTE && name != CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE;
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS && room > 0) {
    descriptor(*static_cast<cudnnBackendDescriptor_t*>(values)).attributes =
        descriptor(handle).attributes;
  }
  if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
    *static_cast<int64_t*>(values) = workspace_bytes;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t addresses) {
  const auto turn = take_turn();
  const Convolution convolution = describe(descriptor(plan), descriptor(addresses));
  if (!convolution.shapes_agree()) return CUDNN_STATUS_BAD_PARAM;
  require_on_card(
      std::bit_cast<void*>(descriptor(addresses).one(CUDNN_ATTR_VARIANT_PACK_WORKSPACE)),
      workspace_bytes);
  const Images& filter = convolution.filter;
  count_flops(filter.data.type, 2.0 * convolution.output.size() * filter.size() / filter.count);
  enqueue_call("convolution", handle->stream, [=] { convolution.run(); });
  return CUDNN_STATUS_SUCCESS;
}
