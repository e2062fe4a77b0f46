#pragma once

// The targets of training examples, and their stacking into batches.

#include <cstdint>
#include <span>

#include <contactnet/data/native_contacts.hpp>
#include <contactnet/train/task.hpp>

namespace contactnet {

/// Joins host tensors along the first axis, in float32 unless they have one type.
Tensor stack_images(const Context& host, std::span<const Tensor> tensors);

/// Host [1, L, L, 1]: 1 at true contacts.
Tensor contact_targets(const NativeContacts& native);

/// Host [1, L, L, 1]: `weight` at labelled pairs at least `separation` apart.
Tensor labelled_pairs(const NativeContacts& native, int separation, float weight);

/// For the output "distance_logits", which is symmetric. It has no weight if distances are unknown.
Objective distance_objective(const NativeContacts& native, float weight);

/// The same in the bins of a distogram. A distance is shared between the two nearest.
Objective distogram_objective(const NativeContacts& native, float weight);

/// For RCMPM's output "logits".
Objective contact_objective(const NativeContacts& native);

/// A network's probabilities, [1, L, L, 1], as a map of this query.
ContactMap map_of_output(const Tensor& contacts, const NativeContacts& native);

/// Of the top L / divisor; 0 if there are none.
double long_range_precision(const ContactMap& map, const NativeContacts& native,
                            int64_t divisor = 1);

/// Cross-entropy over the labelled pairs of separation 6 or more, for each residue.
double map_loss(const ContactMap& map, const NativeContacts& native);

/// The cross-entropy of a probability, bounded so that rounding cannot make it infinite.
double surprise(float probability, bool happened);

}  // namespace contactnet
