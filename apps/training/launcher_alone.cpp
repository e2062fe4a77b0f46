// For builds without MPI.

#include "apps/training/launcher.hpp"

namespace contactnet::app {

Launch::Launch() = default;

void Launch::finish(int /*exit_code*/) {}

}  // namespace contactnet::app
