#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include <contactnet/kernels/cuda/gpu.hpp>

namespace contactnet::cuda {

/// An object of cuDNN's graph API: set its attributes, finalise it, and then read or use it.
class Descriptor {
 public:
  using Name = cudnnBackendAttributeName_t;
  using Type = cudnnBackendAttributeType_t;

  explicit Descriptor(cudnnBackendDescriptorType_t kind) {
    check(cudnnBackendCreateDescriptor(kind, &owned_.handle), "create a descriptor");
  }

  cudnnBackendDescriptor_t get() const { return owned_.handle; }

  /// `T` must be the C type that `type` names.
  template <typename T>
  void set(Name name, Type type, std::initializer_list<T> values) {
    const auto* first = static_cast<const void*>(values.begin());
    check(cudnnBackendSetAttribute(get(), name, type, std::ssize(values), first),
          "set an attribute");
  }
  void set(Name name, std::initializer_list<int64_t> values) {
    set(name, CUDNN_TYPE_INT64, values);
  }
  void set(Name name, const Descriptor& other) {
    set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {other.get()});
  }

  void finalise() { check(cudnnBackendFinalize(get()), "describe a convolution"); }

  /// Fills up to `room` values and returns how many there are. Descriptors that are to be filled
  /// must exist already.
  template <typename T>
  int64_t read(Name name, Type type, int64_t room, T* values) const {
    int64_t count = 0;
    check(cudnnBackendGetAttribute(get(), name, type, room, &count, static_cast<void*>(values)),
          "read an attribute");
    return count;
  }

 private:
  Owned<cudnnBackendDescriptor_t, cudnnBackendDestroyDescriptor> owned_;
};

}  // namespace contactnet::cuda
