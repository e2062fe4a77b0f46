#include <omp.h>

#include <contactnet/core/version.hpp>
#include "binding.hpp"

NB_MODULE(_core, module) {
  using namespace contactnet::python;
  // A notebook or a daemon thread may well hold a result until the interpreter ends.
  nb::set_leak_warnings(false);
  translate_errors();
  module.attr("version") = std::string(contactnet::version());
  module.def("stop_idle_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  bind_data(module);
  bind_models(module);
}
