#pragma once

#include <string>
#include <string_view>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {

// Each of these throws InputError.

/// Whether the numbers in the text are a matrix, not a list.
bool is_text_matrix(Text text);

/// A square table of numbers, or CCMpred's raw couplings.
ContactMap read_text_matrix(Text text, const FileObserver& observer);

/// A .npy or .npz file with a matrix or a distogram.
ContactMap read_numpy_map(std::string_view bytes, const FileObserver& observer);

/// One chain of AlphaFold 3's contact_probs.
ContactMap read_alphafold_json(const Text& text, const MapOptions& options,
                               const FileObserver& observer);

/// The map in a square array of scores or of distances, which may fill one triangle only.
ContactMap map_from_square(const Tensor& matrix, std::string format, const FileObserver& observer);

/// The pairs of a square array of distances that are contacts, the closest scoring highest.
ContactMap map_from_distances(std::vector<float> distances, int64_t length);

}  // namespace contactnet
