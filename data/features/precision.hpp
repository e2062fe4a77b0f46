#pragma once

// Uses of a precision matrix, float32 [1, L, L, 441] on the host or the context's device.

#include <contactnet/core/tensor.hpp>
#include <contactnet/kernels/context.hpp>

namespace [[gnu::visibility("default")]] contactnet {

/// Host [L, L]: the Frobenius norm of each block's 20 x 20 amino-acid part; zero on the diagonal.
Tensor precision_norms(const Context& context, const Tensor& precision);

/// Host [L, 21]: the entries [ia, ia].
Tensor precision_diagonal(const Context& context, const Tensor& precision);

/// To and from [441, L, L], as `.npy` files hold it. The result is on the host.
Tensor precision_to_file_layout(const Context& context, const Tensor& precision);
Tensor precision_from_file_layout(const Context& context, const Tensor& channels);

}  // namespace contactnet
