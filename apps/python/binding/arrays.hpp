#pragma once

// NumPy arrays over the library's own memory.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <vector>

#include <contactnet/data/contact_map.hpp>

namespace contactnet::python {

namespace nb = nanobind;

/// Keeps its tensor's storage alive.
using Array = nb::ndarray<nb::numpy, float>;
/// Read-only. Return it from a property, which keeps the owner alive.
template <typename T>
using View = nb::ndarray<nb::numpy, const T>;
using InputArray = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

inline Array array_of(const Tensor& tensor) {
  const std::vector<size_t> shape(tensor.shape().begin(), tensor.shape().end());
  const nb::capsule owner(new Tensor(tensor),
                          [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  return {tensor.values().data(), shape.size(), shape.data(), owner};
}

inline std::optional<Array> array_if_any(const Tensor& tensor) {
  return tensor ? std::optional(array_of(tensor)) : std::nullopt;
}

inline Shape shape_of(const InputArray& array) {
  return {array.shape_ptr(), array.shape_ptr() + array.ndim()};
}

/// A copy; absent without an array.
inline Tensor tensor_of(const std::optional<InputArray>& array) {
  return array ? Tensor::from(shape_of(*array), {array->data(), array->size()}) : Tensor();
}

template <typename T>
std::optional<View<T>> view_if_any(const std::vector<T>& values) {
  if (values.empty()) return std::nullopt;
  return View<T>(values.data(), {values.size()});
}

inline std::optional<View<float>> square_if_any(const std::vector<float>& values, size_t length) {
  if (values.empty()) return std::nullopt;
  return View<float>(values.data(), {length, length});
}

/// An empty vector has no address to give NumPy.
inline const Contact& first_of(const std::vector<Contact>& contacts) {
  static_assert(sizeof(Contact) == 3 * sizeof(int) && sizeof(float) == sizeof(int));
  static const Contact none;
  return contacts.empty() ? none : contacts.front();
}

/// [N, 2].
inline View<int> pairs_of(const std::vector<Contact>& contacts) {
  return {&first_of(contacts).i, {contacts.size(), 2}, {}, {3, 1}};
}

/// [N].
inline View<float> scores_of(const std::vector<Contact>& contacts) {
  return {&first_of(contacts).score, {contacts.size()}, {}, {3}};
}

}  // namespace contactnet::python
