#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {

/// What a file says of its values, beside the values themselves.
struct ValueClues {
  /// Of their column or array, if it has one.
  std::string name;
  /// Whether the format is one of scores.
  bool known_scores = false;
  /// Whether a list is sorted from the highest value down.
  bool best_first = false;
  /// Whether a matrix is lopsided, or has a little on its diagonal, as predicted errors do.
  bool like_errors = false;
};

struct ValueOrder {
  /// Never automatic.
  Values values = Values::scores;
  /// For distances.
  float angstroms_per_unit = 1;

  /// Times this, a higher value is a likelier contact.
  float sign() const { return values == Values::scores ? 1 : -1; }
};

/// Which way a name such as "distance" or "pvalue" says that values run; automatic if it does not.
Values values_named(std::string_view name);

/// Throws InputError for a name such as "pae".
void refuse_errors(std::string_view name, const FileObserver& observer);

/// Which way the pairs' values run, unless the user has `chosen`. Throws InputError, naming
/// --values, where that is unclear.
ValueOrder order_of(std::span<const Contact> pairs, const ValueClues& clues, Values chosen,
                    const FileObserver& observer);

/// The map that one holding a file's values, times their sign, stands for.
ContactMap scored_by(const ValueOrder& order, ContactMap map, const FileObserver& observer);

/// The map in a square array of values, which may fill one triangle only.
ContactMap map_from_square(const Tensor& matrix, std::string format, ValueClues clues,
                           Values chosen, const FileObserver& observer);

/// The pairs of a square array of distances that are contacts, the closest scoring highest.
ContactMap map_from_distances(std::vector<float> distances, int64_t length);

}  // namespace contactnet
