#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/map_output.hpp>
#include <contactnet/kernels/device_choice.hpp>
#include <contactnet/models/language/language_model.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// By the names that users give them. "esm2", the language model's own contact head, has none.
const std::map<std::string, std::optional<CouplingMethod>>& coupling_methods();

/// A map, and what a CASP file's header should say of its scores.
struct DescribedMap {
  ContactMap map;
  std::vector<std::string> remarks;

  void write(const std::filesystem::path& path, MapOutput output = {}) const;
};

/// [L, 3] each, laid out as ProfileKind says.
struct ResidueProperties {
  Tensor secondary_structure;
  Tensor accessibility;
};

/// An alignment's features as users get them: on the host, and refused with an InputError if they
/// would not fit in memory. The context and the alignment must outlive it.
class FeatureJob {
 public:
  FeatureJob(const Context& context, const Alignment& alignment);

  const Context& context() const { return context_; }
  const Alignment& alignment() const { return alignment_; }

  /// [depth]. From then on, neff() is their sum.
  Tensor weights();
  /// [441, L, L].
  Tensor precision();
  /// [L, 20].
  Tensor pssm() const { return features_.pssm(); }
  DescribedMap couplings(CouplingMethod method);
  DescribedMap potential();
  DescribedMap language_contacts(const std::string& name,
                                 const LanguageModelOptions& options) const;
  /// By the property network in an RCMPM's file; the shipped one's if the path is empty.
  ResidueProperties properties(const std::filesystem::path& model) const;

  double neff();
  /// Through the context's observer.
  void warn_if_shallow();

 private:
  void require_room(Feature feature, int64_t least_bytes = 0) const;
  ContactMap map_of(const Tensor& matrix) const;
  DescribedMap described(const Tensor& matrix, const std::string& meaning);

  const Context& context_;
  const Alignment& alignment_;
  AlignmentFeatures features_;
  std::optional<double> summed_weights_;
};

/// Runs `work` on the device that suits its costliest feature; with none, on the one that suits a
/// language model.
void run_feature_job(const DeviceChoice& choice, const Alignment& alignment,
                     std::optional<Feature> costliest,
                     const std::function<void(FeatureJob&)>& work);

}  // namespace contactnet
