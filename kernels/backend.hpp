#pragma once

#include <memory>
#include <string>

#include <contactnet/core/memory.hpp>
#include <contactnet/kernels/alignment.hpp>
#include <contactnet/kernels/convolution.hpp>
#include <contactnet/kernels/device_links.hpp>
#include <contactnet/kernels/layout.hpp>
#include <contactnet/kernels/normalisation.hpp>
#include <contactnet/kernels/pointwise.hpp>
#include <contactnet/kernels/product.hpp>
#include <contactnet/kernels/training.hpp>
#include <contactnet/kernels/transformer.hpp>
#include <contactnet/kernels/triangle.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// One device's memory and its families of kernels.
///
/// A kernel's tensors are all on this device. Activations are [N, H, W, C] (a sequence has H = 1)
/// and have one type in a call: float32, or on a GPU also float16 or bfloat16. Weights, statistics
/// and their gradients are float32. A kernel writes into the result that it is given, which
/// overlaps no other argument unless said, and trusts its caller to have checked the shapes. Those
/// of a forward pass take no memory from the device: their caller lends them a Workspace.
class Backend {
 public:
  virtual ~Backend() = default;
  /// "cpu" or "cuda:N".
  virtual std::string name() const = 0;
  virtual Memory& memory() = 0;
  virtual ConvolutionKernels& convolution() = 0;
  virtual LayoutKernels& layout() = 0;
  virtual NormalisationKernels& normalisation() = 0;
  virtual PointwiseKernels& pointwise() = 0;
  virtual ProductKernels& product() = 0;
  virtual TrainingKernels& training() = 0;
  virtual TransformerKernels& transformer() = 0;
  virtual AlignmentKernels& alignment() = 0;
  /// Null if the device has no 16-bit activations.
  virtual TriangleKernels* triangle() { return nullptr; }
  /// Waits for the work that has been started.
  virtual void synchronise() = 0;
  /// Null if the device has no way of its own to reach other processes.
  virtual std::unique_ptr<DeviceLinks> make_links() { return nullptr; }
};

std::unique_ptr<Backend> make_cpu_backend(int threads);

}  // namespace contactnet
