// Alignments, maps, natives and profiles: reading, writing, judging and drawing them.

#include <contactnet/core/files.hpp>
#include <contactnet/data/evaluation_report.hpp>
#include <contactnet/data/file_kind.hpp>
#include <contactnet/data/map_fitting.hpp>
#include <contactnet/data/map_plot.hpp>
#include <contactnet/data/profile.hpp>
#include "binding.hpp"
#include "pickling.hpp"

namespace contactnet::python {
namespace {

/// Calls `parse` with the content, if there is any, or else with the file of that name.
template <typename Parse>
auto parse_source(const fs::path& name, const std::optional<nb::bytes>& content,
                  const Parse& parse) {
  if (!content) return call([&] { return parse(read_input(name)); });
  const std::string_view bytes(content->c_str(), content->size());
  return call([&] { return parse(bytes); });
}

MapOptions along(const Query& query, const ReadOptions& reading) {
  MapOptions options = reading.maps;
  options.query = query;
  return options;
}

void make_reading(ReadOptions* place, const std::string& query, const std::string& msa_chain,
                  const std::optional<std::string>& query_gaps, std::optional<int64_t> first_number,
                  const std::string& map_chain, const std::string& columns,
                  const std::optional<std::string>& values) {
  constexpr int farthest = 100'000;
  ReadOptions reading{{.query_name = query, .chain = msa_chain, .observer = observer()},
                      {.chain = map_chain, .observer = observer(), .columns = columns}};
  if (query_gaps) {
    reading.alignment.query_gaps = choose<QueryGaps>(
        "query_gaps", *query_gaps, {{"keep", QueryGaps::keep}, {"drop", QueryGaps::drop}});
  }
  if (first_number)
    reading.maps.first_number = in_range("first_number", *first_number, -farthest, farthest);
  if (values) {
    reading.maps.values = choose<Values>(
        "values", *values,
        {{"scores", Values::scores}, {"distances", Values::distances}, {"ranks", Values::ranks}});
  }
  new (place) ReadOptions(std::move(reading));
}

void make_selection(PairSelection* place, const std::optional<std::string>& top,
                    std::optional<int64_t> separation, const std::optional<std::string>& region) {
  PairSelection selection;
  if (top) selection.top = ListSize::parse(*top);
  if (separation)
    selection.separation = in_range("min_separation", *separation, 1, ChainLayout::between_chains);
  if (region) selection.region = Region::parse(*region);
  new (place) PairSelection(std::move(selection));
}

void bind_options(nb::module_& module) {
  nb::class_<ReadOptions>(module, "Reading")
      .def("__init__", make_reading, "query"_a = "", "msa_chain"_a = "",
           "query_gaps"_a = nb::none(), "first_number"_a = nb::none(), "map_chain"_a = "",
           "columns"_a = "", "values"_a = nb::none());
  nb::class_<PairSelection>(module, "Selection")
      .def("__init__", make_selection, "top"_a.none(), "min_separation"_a.none(),
           "region"_a.none());
  nb::class_<MapOutput>(module, "MapOutput")
      .def(nb::init<PairSelection, std::string, std::string, std::string,
                    std::vector<std::string>>());
  value_class<Query>(module, "Query")
      .def("__init__",
           [](Query* place, int64_t length) {
             new (place) Query(Query::of_length(in_range("length", length, 0, max_length)));
           })
      .def_ro("sequence", &Query::sequence)
      .def_ro("length", &Query::length)
      .def_prop_ro("chains", [](const Query& query) { return query.chains.lengths(); })
      .def("label",
           [](const Query& query, int64_t position) { return query.chains.label(position); });
}

void bind_alignments(nb::module_& module) {
  module.attr("state_letters") = std::string(state_letters);
  module.attr("max_length") = max_length;
  value_class<Alignment>(module, "Alignment")
      .def("__init__",
           [](Alignment* place, const Query& query) { new (place) Alignment(alignment_of(query)); })
      .def_prop_ro("query", [](const Alignment& self) { return query_of(self); })
      .def_prop_ro("states",
                   [](const Alignment& self) {
                     return View<uint8_t>(self.states.data(),
                                          {static_cast<size_t>(self.depth()), self.query.size()});
                   })
      .def("coverage",
           [](const Alignment& self) { return call([&] { return coverage_of(self); }); })
      .def("write", [](const Alignment& self, const fs::path& path) {
        run([&] {
          check_output_path(path);
          write_alignment(self, path);
        });
      });
  module.def(
      "read_alignment",
      [](const fs::path& name, const std::optional<nb::bytes>& content,
         const ReadOptions& reading) {
        return parse_source(name, content, [&](std::string_view bytes) {
          return parse_alignment(bytes, name, reading.alignment);
        });
      },
      "name"_a, "content"_a.none(), "reading"_a);
  module.def(
      "sequence_if_structure",
      [](const fs::path& name, const std::optional<nb::bytes>& content,
         const ReadOptions& reading) {
        return parse_source(name, content, [&](std::string_view bytes) -> std::optional<Alignment> {
          if (kind_of(bytes, name) != FileKind::structure) return std::nullopt;
          return parse_structure_sequence(bytes, name, reading.maps.chain, observer());
        });
      },
      "name"_a, "content"_a.none(), "reading"_a);
  module.def("read_sequence", [](const fs::path& letters_or_file, const ReadOptions& reading) {
    return call([&] { return read_sequence(letters_or_file, reading.alignment); });
  });
}

ContactMap map_of_pairs(const nb::ndarray<const int, nb::shape<-1, 2>, nb::device::cpu>& pairs,
                        const InputArray& scores, const Query& query) {
  if (shape_of(scores) != Shape{static_cast<int64_t>(pairs.shape(0))})
    throw InputError("there must be one score for each pair");
  return call([&] {
    std::vector<Contact> contacts(scores.size());
    for (size_t k = 0; k < contacts.size(); ++k)
      contacts[k] = {pairs(k, 0), pairs(k, 1), scores.data()[k]};
    return map_from_pairs(std::move(contacts), query);
  });
}

void bind_maps(nb::module_& module) {
  value_class<ContactMap>(module, "Map")
      .def_prop_ro("query", [](const ContactMap& self) { return query_of(self); })
      .def_prop_ro("pairs", [](const ContactMap& self) { return pairs_of(self.contacts); })
      .def_prop_ro("scores", [](const ContactMap& self) { return scores_of(self.contacts); })
      .def_prop_ro(
          "distances",
          [](const ContactMap& self) { return square_if_any(self.distances, self.length); })
      .def_ro("complete", &ContactMap::complete)
      .def("matrix",
           [](const ContactMap& self) {
             return array_of(call([&] { return matrix_from_map(self); }));
           })
      .def("select",
           [](const ContactMap& self, const PairSelection& selection) {
             return call([&] { return select_pairs(self, selection); });
           })
      .def("along",
           [](const ContactMap& self, const fs::path& name, const Query& query) {
             return call([&] { return map_along(self, name, query, observer()); });
           })
      .def("numbered_as",
           [](const ContactMap& self, const fs::path& name, const fs::path& structure,
              const std::string& chain) {
             return call([&] {
               ContactMap numbered = self;
               numbered.residues =
                   residues_in_structure(structure, self, name, {chain, observer()});
               return numbered;
             });
           })
      .def("write",
           [](const ContactMap& self, const fs::path& path, const MapOutput& output) {
             run([&] {
               check_output_path(path);
               write_map(self, path, output);
             });
           })
      .def(
          "plot",
          [](const ContactMap& self, const PairSelection& selection, const PlotOptions& options,
             const ContactMap* rough) {
            PlotOptions of_scores = options;
            of_scores.score_name = "score";
            return text(call([&] { return plot_map(self, selection, of_scores, rough); }));
          },
          "selection"_a, "options"_a, "rough"_a.none());
  module.def("map_from_pairs", map_of_pairs);
  module.def(
      "read_map",
      [](const fs::path& name, const std::optional<nb::bytes>& content, const Query& query,
         const ReadOptions& reading) {
        return parse_source(name, content, [&](std::string_view bytes) {
          return parse_contact_map(bytes, name, along(query, reading));
        });
      },
      "name"_a, "content"_a.none(), "query"_a, "reading"_a);
}

void bind_natives(nb::module_& module) {
  value_class<NativeContacts>(module, "Native")
      .def_ro("length", &NativeContacts::length)
      .def_prop_ro("chain", [](const NativeContacts& self) { return text(self.mapping.chain); })
      .def_prop_ro(
          "distances",
          [](const NativeContacts& self) { return square_if_any(self.distances, self.length); })
      .def_prop_ro("labels", [](const NativeContacts& self) {
        const auto length = static_cast<size_t>(self.length);
        return View<uint8_t>(reinterpret_cast<const uint8_t*>(self.labels.data()),
                             {length, length});
      });
  module.def(
      "read_native",
      [](const fs::path& name, const std::optional<nb::bytes>& content, const Query& query,
         const ContactMap* map, const std::string& chain) {
        const ContactMap no_pairs{
            .length = query.length, .sequence = query.sequence, .chains = query.chains};
        return parse_source(name, content, [&](std::string_view bytes) {
          return parse_native(bytes, name, map == nullptr ? no_pairs : *map, {chain, observer()});
        });
      },
      "name"_a, "content"_a.none(), "query"_a, "map"_a.none(), "chain"_a);
  module.def("read_comparison", [](const fs::path& map, const fs::path& native, const Query& query,
                                   const ReadOptions& reading, const std::string& chain) {
    Comparison both =
        call([&] { return read_comparison(map, native, along(query, reading), chain); });
    return std::pair(std::move(both.map), std::move(both.native));
  });
  nb::class_<PlotOptions>(module, "PlotOptions")
      .def(
          "__init__",
          [](PlotOptions* place, const fs::path& title, const NativeContacts* native,
             std::vector<float> coverage) {
            new (place)
                PlotOptions{.title = title, .native = native, .coverage = std::move(coverage)};
          },
          "title"_a, "native"_a.none(), "coverage"_a, nb::keep_alive<1, 3>());
}

void bind_evaluation(nb::module_& module) {
  value_class<MapEvaluation>(module, "Evaluation")
      .def("__init__",
           [](MapEvaluation* place, const fs::path& name, const ContactMap& map,
              const NativeContacts& native, const PairSelection& selection) {
             Evaluation evaluation = call([&] { return evaluate(map, native, selection); });
             new (place) MapEvaluation{
                 .file = name, .mapping = native.mapping, .evaluation = std::move(evaluation)};
           })
      .def_prop_ro("residue_f1",
                   [](const MapEvaluation& self) {
                     const std::vector<double>& figures = self.evaluation.candidates.residue_f1;
                     return View<double>(figures.data(), {figures.size()});
                   })
      .def("table", [](const MapEvaluation& self) { return text(to_table(std::span(&self, 1))); })
      .def("json", [](const MapEvaluation& self) { return text(to_json(std::span(&self, 1))); });
}

ProfileKind profile_kind(const std::string& name) {
  return choose<ProfileKind>("kind", name,
                             {{"pssm", ProfileKind::pssm},
                              {"ss", ProfileKind::secondary_structure},
                              {"acc", ProfileKind::accessibility}});
}

void bind_other_files(nb::module_& module) {
  module.def("read_profile", [](const fs::path& path, const std::string& kind, const Query& query) {
    return array_of(call([&] { return read_profile(path, profile_kind(kind), query); }));
  });
  module.def("write_profile", [](const fs::path& path, const std::string& kind,
                                 const InputArray& values, const Query& query) {
    const Profile profile{profile_kind(kind), query.sequence, tensor_of(values)};
    const Shape expected{query.length, profile.kind == ProfileKind::pssm ? state_count - 1 : 3};
    if (profile.values.shape() != expected) {
      throw InputError("the profile must be " + to_string(expected) + ", not " +
                       to_string(profile.values.shape()));
    }
    run([&] {
      check_output_path(path);
      write_profile(profile, path);
    });
  });
  module.def("write_text",
             [](const fs::path& path, const std::string& extension, const std::string& content) {
               run([&] {
                 refuse_other_formats(path, {extension});
                 check_output_path(path);
                 write_file(path, content);
               });
             });
}

}  // namespace

void bind_data(nb::module_& module) {
  bind_options(module);
  bind_alignments(module);
  bind_maps(module);
  bind_natives(module);
  bind_evaluation(module);
  bind_other_files(module);
}

}  // namespace contactnet::python
