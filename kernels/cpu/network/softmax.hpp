#pragma once

#include <cstdint>

namespace contactnet::cpu {

/// One pixel's cross-entropy. Writes `weight` times its gradient.
float class_loss(const float* logits, const float* targets, int64_t classes, float weight,
                 float* gradient);

}  // namespace contactnet::cpu
