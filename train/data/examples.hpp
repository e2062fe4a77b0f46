#pragma once

// Examples are made for whole chains, then cropped and stacked into batches.

#include <cstdint>
#include <span>

#include <contactnet/data/native_contacts.hpp>
#include <contactnet/train/task.hpp>

namespace contactnet {

/// Joins host tensors along the first axis.
Tensor stack_images(Memory& memory, std::span<const Tensor> tensors);

/// Host [1, L, L, 1]: 1 at true contacts.
Tensor contact_targets(const NativeContacts& native);

/// Host [1, L, L, 1]: `weight` at labelled pairs at least `separation` apart.
Tensor labelled_pairs(const NativeContacts& native, int separation, float weight);

/// For the output "distance_logits", which is symmetric. It has no weight if distances are unknown.
Objective distance_objective(const NativeContacts& native, float weight);

/// The cross-entropy of a probability, bounded so that rounding cannot make it infinite.
double surprise(float probability, bool happened);

}  // namespace contactnet
