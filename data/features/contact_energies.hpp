#pragma once

#include <contactnet/core/tensor.hpp>

namespace contactnet {

/// Host [21, 21], by state, zero for the gap: the pair energies of Betancourt and Thirumalai
/// (Protein Science 8:361, 1999), in units of RT.
Tensor contact_energies();

}  // namespace contactnet
