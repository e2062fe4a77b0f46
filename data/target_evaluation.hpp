#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <contactnet/data/alignment.hpp>
#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/manifest.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// A map and, if there is one, its native structure, along the same positions.
struct Comparison {
  ContactMap map;
  /// Of length 0 if no file was named.
  NativeContacts native;
};

/// Reads both along the options' query. Without one the map's own positions serve, less any long
/// run before the first residue that plmc numbered from its place in a larger protein.
Comparison read_comparison(const std::filesystem::path& map, const std::filesystem::path& native,
                           const MapOptions& options, const std::string& native_chain = "");

struct MapEvaluation {
  std::string target;
  std::filesystem::path file;
  /// ccmpred for 1abc.ccmpred.rr, and for ccmpred/1abc.rr.
  std::string method;
  ChainMapping mapping;
  Evaluation evaluation;
};

/// Each of a target's maps against its native, which is read once. The query is its alignment's or
/// its sequence, if it has one.
std::vector<MapEvaluation> evaluate_target(const ManifestRow& target,
                                           const AlignmentOptions& alignment_options,
                                           MapOptions map_options,
                                           const PairSelection& selection = {});

/// The map that a manifest run wrote for this id, in whichever format; of several, the .rr file.
/// Throws InputError if there is none.
std::filesystem::path map_in_folder(const std::filesystem::path& folder, const std::string& id);

/// Means over a method's maps, laid out as Evaluation::table; each leaves out undefined ratios.
struct MethodSummary {
  using Table = std::array<std::array<double, casp_divisors.size()>, casp_ranges.size()>;

  int64_t maps = 0;
  Table precision{};
  Table recall{};
  Table f1{};
  double strength_correlation = 0;
  /// Over the complexes, by inter_lists; NaN if there are none.
  std::array<double, inter_lists.size()> inter_precision{};
  /// Of Evaluation::candidates.
  double candidate_recall = 0;
  double candidate_f1 = 0;
};

std::map<std::string, MethodSummary> summarise_by_method(std::span<const MapEvaluation> maps);

}  // namespace contactnet
