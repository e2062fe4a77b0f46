#pragma once

#include <contactnet/core/random.hpp>
#include <contactnet/data/native_contacts.hpp>

namespace contactnet {

/// Host [L, L] scores such as a neural predictor of this `quality`, 0 to 1, might give: the true
/// map with patches missing or out of register, false patches from the `decoy` protein, and noise.
/// As with real predictors, it is more often right near the diagonal and where `evidence`, [L, L]
/// standard scores, is strong.
Tensor simulate_prediction(const NativeContacts& native, const NativeContacts& decoy,
                           const Tensor& evidence, float quality, Random& random);

/// Host [L, L]: how close the pairs of another protein are, laid along this chain.
Tensor decoy_scores(const NativeContacts& decoy, int64_t length, Random& random);

/// Raises the [L, L] scores of true contacts, a few by nearly `strength`, as a deeper alignment
/// would.
void add_true_contacts(const Tensor& scores, const NativeContacts& native, float strength,
                       Random& random);

/// Moves [L, L] logits towards the truth by whole patches, which keeps their texture.
void add_true_patches(const Tensor& logits, const NativeContacts& native, float strength,
                      Random& random);

void add_scaled(const Tensor& scores, float factor, const Tensor& other);

/// In place.
Tensor as_logits(Tensor probabilities);

/// Adds to [L, L] scores noise that varies smoothly over about `cell` residues.
void add_smooth_noise(const Tensor& scores, int64_t cell, float deviation, Random& random);

}  // namespace contactnet
