#pragma once

// Lets results pass between processes. The bytes suit the same build only.

#include <nanobind/nanobind.h>

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <contactnet/core/version.hpp>
#include <contactnet/data/target_evaluation.hpp>
#include <contactnet/models/inference/refiner.hpp>
#include <contactnet/models/inference/scorer.hpp>

namespace contactnet::python {

namespace nb = nanobind;

// A structured binding stops compiling when its struct gains a member, so none can be left out.
#define CONTACTNET_MEMBERS(Type, ...)                            \
  inline auto members(std::add_lvalue_reference_t<Type> whole) { \
    auto& [__VA_ARGS__] = whole;                                 \
    return std::tie(__VA_ARGS__);                                \
  }

CONTACTNET_MEMBERS(Numbering, name, positions)
CONTACTNET_MEMBERS(Query, sequence, length, first_number, other_numberings, chains)
CONTACTNET_MEMBERS(AlignmentSource, format, query_name, columns, first_number, other_numberings)
CONTACTNET_MEMBERS(Alignment, query, states, source, chains)
CONTACTNET_MEMBERS(ModelResidue, chain, label, letter, b_factor)
CONTACTNET_MEMBERS(ContactMap, length, sequence, contacts, format, complete, distances, residues,
                   zeros, chains)
CONTACTNET_MEMBERS(MatchedSegment, first, last, first_residue, last_residue, chain)
CONTACTNET_MEMBERS(ChainMapping, chain, resolved, identical, segments)
CONTACTNET_MEMBERS(NativeContacts, length, labels, distances, mapping, chains)
CONTACTNET_MEMBERS(Verdict, accuracy, residue_f1)
CONTACTNET_MEMBERS(Evaluation, length, table, correlation, inter, candidates, complete, chains)
CONTACTNET_MEMBERS(MapEvaluation, target, file, method, mapping, evaluation)
CONTACTNET_MEMBERS(RunSummary::Rows, depth, neff)
CONTACTNET_MEMBERS(RunSummary, length, depth, neff, used, language_model, device, features, network,
                   bytes)
CONTACTNET_MEMBERS(MapScore, contacts, pairs, score, precision, recall, f1, missed, residue_f1,
                   residues, truth)
CONTACTNET_MEMBERS(ScoreResult, run, maps, query, secondary_structure)
CONTACTNET_MEMBERS(RefineResult, run, refined, rough, secondary_structure, distances)

#undef CONTACTNET_MEMBERS

/// Writes values to bytes, or reads them back, by the same walk.
class Pickle {
 public:
  Pickle() = default;
  explicit Pickle(std::string_view bytes) : unread_(bytes) {}

  const std::string& written() const { return written_; }

  template <typename T>
  void pass(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      pass_bytes(&value, sizeof(T));
    } else {
      pass_parts(value);
    }
  }

 private:
  void pass_bytes(void* start, size_t count) {
    if (count == 0) return;
    if (!unread_) return void(written_.append(static_cast<const char*>(start), count));
    if (unread_->size() < count) throw InputError("the pickle is cut off");
    std::memcpy(start, unread_->data(), count);
    unread_->remove_prefix(count);
  }

  /// For a value that is held as another.
  template <typename T>
  T passed(T value) {
    pass(value);
    return value;
  }

  template <typename T>
    requires requires(T& value) { members(value); }
  void pass_parts(T& value) {
    std::apply([&](auto&... member) { (pass(member), ...); }, members(value));
  }

  template <typename List>
    requires requires(List& list) { list.resize(0); }
  void pass_parts(List& list) {
    list.resize(passed(list.size()));
    if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
      pass_bytes(list.data(), list.size() * sizeof(typename List::value_type));
    } else {
      for (auto& item : list) pass(item);
    }
  }

  template <typename T>
  void pass_parts(std::optional<T>& value) {
    if (passed(value.has_value())) pass(value ? *value : value.emplace());
  }

  void pass_parts(std::filesystem::path& path) {
    const std::string name = passed(path.string());
    if (unread_) path = name;
  }

  void pass_parts(ChainLayout& chains) {
    const std::vector<int64_t> lengths = passed(chains.lengths());
    if (unread_ && !lengths.empty()) chains = ChainLayout(lengths);
  }

  void pass_parts(Tensor& tensor) {
    if (!passed(static_cast<bool>(tensor))) return;
    const Shape shape = passed(tensor.shape());
    if (unread_) tensor = Tensor::zeros(shape);
    pass_bytes(tensor.data(), tensor.bytes());
  }

  std::string written_;
  std::optional<std::string_view> unread_;
};

/// A class whose objects can be pickled.
template <typename T>
nb::class_<T> value_class(nb::module_& module, const char* name) {
  return nb::class_<T>(module, name)
      .def("__getstate__",
           [](T& value) {
             Pickle pickle;
             std::string writer(version());
             pickle.pass(writer);
             pickle.pass(value);
             return nb::bytes(pickle.written().data(), pickle.written().size());
           })
      .def("__setstate__", [](T& place, const nb::bytes& bytes) {
        Pickle pickle({bytes.c_str(), bytes.size()});
        std::string writer;
        pickle.pass(writer);
        if (writer != version()) throw InputError("this pickle needs contactnet " + writer);
        T value;
        pickle.pass(value);
        new (&place) T(std::move(value));
      });
}

}  // namespace contactnet::python
