#pragma once

#include <string_view>

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/formats/text.hpp>

namespace contactnet {

// Each reader throws InputError. Its map may still have to be fitted to the query.

/// Whether the numbers in the text are a matrix, not a list.
bool is_text_matrix(Text text);

/// A square table of numbers, or CCMpred's raw couplings.
ContactMap read_text_matrix(std::string_view bytes, const MapOptions& options,
                            const FileObserver& observer);
ContactMap read_pair_list(std::string_view bytes, const MapOptions& options,
                          const FileObserver& observer);
/// A matrix or a distogram.
ContactMap read_npy_map(std::string_view bytes, const MapOptions& options,
                        const FileObserver& observer);
ContactMap read_npz_map(std::string_view bytes, const MapOptions& options,
                        const FileObserver& observer);
/// AlphaFold 3's contact_probs.
ContactMap read_alphafold_json(std::string_view bytes, const MapOptions& options,
                               const FileObserver& observer);
ContactMap read_structure_map(std::string_view bytes, const MapOptions& options,
                              const FileObserver& observer);

/// By the reader of its format, and along the query.
ContactMap read_any_map(std::string_view bytes, const MapOptions& options,
                        const FileObserver& observer);

}  // namespace contactnet
