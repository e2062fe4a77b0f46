// Scoring, refining, features and the language model.

#include <mutex>

#include <contactnet/core/files.hpp>
#include <contactnet/models/features/feature_job.hpp>
#include <contactnet/models/inference/report.hpp>
#include <contactnet/models/results/outputs.hpp>
#include "binding.hpp"
#include "pickling.hpp"

namespace contactnet::python {
namespace {

using Maps = std::vector<ContactMap>;
using Names = std::vector<fs::path>;

/// Evidence that Python's threads may share. The alignment must outlive it.
struct SharedEvidence {
  SharedEvidence(const Alignment& alignment, const fs::path& language_model)
      : evidence(alignment, language_model) {}

  Evidence evidence;
  std::mutex turn;
};

/// A language model with its own context.
struct Language {
  Language(const ContextOptions& options, const std::string& name, bool exact)
      : context(options), model(context, name, {.exact = exact}) {}

  LanguageFeatures run(const Query& query) {
    std::unique_lock lock(gpu_turn, std::defer_lock);
    if (context.device() == Device::cuda) lock.lock();
    return model.run(joined_chains(query));
  }

  Context context;
  LanguageModel model;
  std::mutex gpu_turn;
};

/// The __init__ of a Scorer or a Refiner.
template <typename T, ModelKind kind>
void load(T* place, const fs::path& model, const ContextOptions& options) {
  new (place)
      T(call([&] { return T(model.empty() ? shipped_model(kind) : load_model(model), options); }));
}

void bind_inputs(nb::module_& module) {
  nb::class_<ContextOptions>(module, "Where")
      .def(
          "__init__",
          [](ContextOptions* place, const std::string& device, std::optional<int64_t> threads) {
            new (place) ContextOptions(context_options(device, threads));
          },
          "device"_a, "threads"_a.none());
  nb::class_<SharedEvidence>(module, "Evidence")
      .def(nb::init<const Alignment&, const fs::path&>(), nb::keep_alive<1, 2>());
  module.def("read_maps", [](const Names& files, const Query& query, const ReadOptions& reading) {
    return call([&] { return read_maps(files, query, reading.maps, observer()); });
  });
  module.def("read_maps_alone", [](const Names& files, const ReadOptions& reading) {
    Target target = call([&] { return read_target({.contacts = files}, reading, observer()); });
    return std::pair(std::move(target.alignment), std::move(target.maps));
  });
  value_class<RunSummary>(module, "Run")
      .def_ro("length", &RunSummary::length)
      .def_ro("depth", &RunSummary::depth)
      .def_ro("neff", &RunSummary::neff)
      .def_prop_ro("chance_hits", &RunSummary::chance_hits)
      .def_prop_ro("language_model",
                   [](const RunSummary& self) { return text(self.language_model); })
      .def_ro("device", &RunSummary::device)
      .def_ro("feature_seconds", &RunSummary::feature_seconds)
      .def_ro("network_seconds", &RunSummary::network_seconds)
      .def("evidence", [](const RunSummary& self) { return text(self.evidence()); })
      .def("caution", &RunSummary::caution);
}

RefineResult refine(const Refiner& refiner, SharedEvidence& shared, const ContactMap* rough,
                    const std::optional<InputArray>& pssm, const std::optional<InputArray>& ss,
                    const std::optional<InputArray>& acc, bool distances) {
  Target target{.pssm = tensor_of(pssm), .ss = tensor_of(ss), .acc = tensor_of(acc)};
  const Prediction prediction = distances ? Prediction::distances_too : Prediction::contacts;
  return call([&] {
    if (rough != nullptr) target.maps = {*rough};
    const std::lock_guard turn(shared.turn);
    return refiner.refine(shared.evidence, hints_of(target), prediction);
  });
}

void bind_refining(nb::module_& module) {
  value_class<RefineResult>(module, "Refinement")
      .def_ro("run", &RefineResult::run)
      .def_ro("refined", &RefineResult::refined)
      .def_ro("rough", &RefineResult::rough)
      .def("secondary_structure",
           [](const RefineResult& self) { return array_if_any(self.secondary_structure); })
      .def("distances", [](const RefineResult& self) { return array_if_any(self.distances); })
      .def("write",
           [](const RefineResult& self, const fs::path& path, const MapOutput& output) {
             run([&] {
               check_output_path(path);
               write_refined_map(self, path, output);
             });
           })
      .def("write_distances",
           [](const RefineResult& self, const fs::path& path) {
             if (!self.distances)
               throw InputError("there are no distances; refine with distances=True");
             run([&] {
               check_distogram_path(path);
               check_output_path(path);
               write_distogram(self.distances, path);
             });
           })
      .def("plot", [](const RefineResult& self, const PairSelection& selection,
                      const PlotOptions& options) {
        return text(call([&] { return plot_refined(self, selection, options); }));
      });
  nb::class_<Refiner>(module, "Refiner")
      .def("__init__", load<Refiner, ModelKind::rcmpm>)
      .def("refine", refine, "evidence"_a, "rough"_a.none(), "pssm"_a.none(), "ss"_a.none(),
           "acc"_a.none(), "distances"_a);
}

void bind_map_scores(nb::module_& module) {
  value_class<MapScore>(module, "MapScore")
      .def_ro("pairs", &MapScore::pairs)
      .def_ro("score", &MapScore::score)
      .def_ro("expected_precision", &MapScore::expected_precision)
      .def_ro("expected_recall", &MapScore::expected_recall)
      .def_ro("expected_f1", &MapScore::expected_f1)
      .def_prop_ro("contacts", [](const MapScore& self) { return pairs_of(self.contacts); })
      .def_prop_ro("confidence", [](const MapScore& self) { return scores_of(self.contacts); })
      .def_prop_ro("missed", [](const MapScore& self) { return pairs_of(self.missed); })
      .def_prop_ro("missed_probabilities",
                   [](const MapScore& self) { return scores_of(self.missed); })
      .def_prop_ro("residue_f1", [](const MapScore& self) { return view_if_any(self.residue_f1); })
      .def_prop_ro("true_residue_f1",
                   [](const MapScore& self) {
                     return self.truth ? view_if_any(self.truth->residue_f1) : std::nullopt;
                   })
      .def("truth",
           [](const MapScore& self) -> std::optional<std::tuple<double, double, double>> {
             if (!self.truth) return std::nullopt;
             const Accuracy& found = self.truth->accuracy;
             return std::tuple(found.precision(), found.recall(), found.f1());
           })
      .def("suspect_segments",
           [](const MapScore& self, const Query& query) {
             std::vector<std::tuple<int64_t, int64_t, double>> segments;
             if (self.residues.empty()) return segments;
             for (const auto& [first, last, f1] : suspect_segments(self, query.chains))
               segments.emplace_back(first, last, f1);
             return segments;
           })
      .def("candidates", scored_candidates)
      .def("write_model", [](const MapScore& self, const ContactMap& map, const fs::path& file,
                             const fs::path& path) {
        run([&] {
          check_output_path(path, {file});
          write_scored_model(self, map, file, path);
        });
      });
}

/// The library takes maps side by side, so they are copied, but only once the GIL is released.
Maps copies(const std::vector<const ContactMap*>& maps) {
  Maps all;
  all.reserve(maps.size());
  for (const ContactMap* map : maps) all.push_back(*map);
  return all;
}

/// From the [441, L, L] of files and arrays to what Scorer takes.
Tensor precision_of(const Scorer& scorer, const InputArray& array) {
  const Shape shape = shape_of(array);
  if (shape.size() != 3 || shape != Shape{int64_t{state_count} * state_count, shape[1], shape[1]} ||
      shape[1] == 0) {
    throw InputError("a precision matrix is 441 x L x L, not " + to_string(shape));
  }
  return call([&] {
    return precision_from_file_layout(scorer.context(),
                                      Tensor::from(shape, {array.data(), array.size()}));
  });
}

void bind_scoring(nb::module_& module) {
  using MapList = std::vector<const ContactMap*>;
  bind_map_scores(module);
  value_class<ScoreResult>(module, "Scores")
      .def_ro("run", &ScoreResult::run)
      .def_ro("query", &ScoreResult::query)
      .def(
          "at",
          [](const ScoreResult& self, size_t k) -> const MapScore& { return self.maps.at(k); },
          nb::rv_policy::reference_internal)
      .def("ranking", ranking)
      .def("too_close_to_call", too_close_to_call)
      .def("add_truth",
           [](ScoreResult& self, const MapList& maps, const NativeContacts& native,
              const PairSelection& selection) {
             run([&] { add_truth(self, copies(maps), native, selection); });
           })
      .def("table",
           [](const ScoreResult& self, const Names& names) { return text(to_table(self, names)); })
      .def("json",
           [](const ScoreResult& self, const Names& names) {
             return text(call([&] { return to_json(self, names); }));
           })
      .def("pair_list",
           [](const ScoreResult& self, const Names& names) {
             return text(call([&] { return to_pair_list(self, names); }));
           })
      .def("plot", [](const ScoreResult& self, const MapList& maps, const Names& names,
                      const PairSelection& selection, PlotOptions options) {
        options.region = selection.region;
        return text(call([&] { return plot_scores(self, copies(maps), names, options); }));
      });
  nb::class_<Tensor>(module, "Precision").def_prop_ro("length", [](const Tensor& self) {
    return self.dim(1);
  });
  nb::class_<Scorer>(module, "Scorer")
      .def("__init__", load<Scorer, ModelKind::rrqnet>)
      .def("score",
           [](const Scorer& self, SharedEvidence& shared, const MapList& maps,
              const PairSelection& selection) {
             return call([&] {
               const std::lock_guard turn(shared.turn);
               return self.score(shared.evidence, copies(maps), selection);
             });
           })
      .def("read_precision",
           [](const Scorer& self, const fs::path& path) {
             return call([&] { return self.read_precision(path); });
           })
      .def("precision_of", precision_of)
      // It takes the matrix, which the scorer frees as soon as it can.
      .def("score_precision", [](const Scorer& self, Tensor& precision, const MapList& maps,
                                 const PairSelection& selection) {
        return call(
            [&] { return self.score(std::exchange(precision, {}), copies(maps), selection); });
      });
}

/// `compute` gets a FeatureJob. Without a feature it is the language model's.
template <typename Compute>
auto with_job(const Alignment& alignment, const ContextOptions& where,
              std::optional<Feature> costliest, const Compute& compute) {
  std::invoke_result_t<Compute, FeatureJob&> result;
  run([&] {
    run_feature_job(DeviceChoice(where), alignment, costliest, [&](FeatureJob& job) {
      result = compute(job);
      if (costliest) job.warn_if_shallow();
    });
  });
  return result;
}

auto with_remarks(DescribedMap described) {
  return std::pair(std::move(described.map), std::move(described.remarks));
}

void bind_features(nb::module_& module) {
  const auto add_array = [&](const char* name, Feature feature, auto compute) {
    module.def(name, [=](const Alignment& alignment, const ContextOptions& where) {
      return array_of(with_job(alignment, where, feature, std::mem_fn(compute)));
    });
  };
  add_array("weights", Feature::weights, &FeatureJob::weights);
  add_array("precision", Feature::precision, &FeatureJob::precision);
  add_array("pssm", Feature::pssm, &FeatureJob::pssm);
  module.def("neff", [](const Alignment& alignment, const ContextOptions& where) {
    return with_job(alignment, where, Feature::weights, std::mem_fn(&FeatureJob::neff));
  });
  module.def("potential", [](const Alignment& alignment, const ContextOptions& where) {
    return with_remarks(
        with_job(alignment, where, Feature::pair_statistics, std::mem_fn(&FeatureJob::potential)));
  });
  module.def("properties", [](const Alignment& alignment, const ContextOptions& where,
                              const fs::path& model) {
    const auto [structure, accessibility] = with_job(
        alignment, where, Feature::weights, [&](FeatureJob& job) { return job.properties(model); });
    return std::pair(array_of(structure), array_of(accessibility));
  });
  module.def("couplings", [](const Alignment& alignment, const ContextOptions& where,
                             const std::string& name, const fs::path& language_model, bool exact) {
    const std::optional<CouplingMethod> method = choose("method", name, coupling_methods());
    const auto feature = method ? std::optional(feature_behind(*method)) : std::nullopt;
    return with_remarks(with_job(alignment, where, feature, [&](FeatureJob& job) {
      return method ? job.couplings(*method)
                    : job.language_contacts(language_model, {.exact = exact});
    }));
  });
}

void bind_language(nb::module_& module) {
  nb::class_<Language>(module, "LanguageModel")
      .def(nb::new_([](const ContextOptions& where, const fs::path& name, bool exact) {
        return call([&] { return std::make_unique<Language>(where, name, exact); });
      }))
      .def_prop_ro("width", [](const Language& self) { return self.model.width(); })
      .def("run", [](Language& self, const Query& query) {
        const LanguageFeatures features = call([&] { return self.run(query); });
        return std::pair(array_of(features.embeddings), array_of(features.contacts));
      });
}

}  // namespace

void bind_models(nb::module_& module) {
  bind_inputs(module);
  bind_refining(module);
  bind_scoring(module);
  bind_features(module);
  bind_language(module);
}

}  // namespace contactnet::python
