#include <contactnet/kernels/context.hpp>

#include <contactnet/core/resources.hpp>

namespace contactnet {

Context::Context(const ContextOptions& options)
    : threads_(options.threads > 0 ? options.threads : available_threads()),
      observer_(options.observer) {
  if (options.device != "auto" && options.device != "cpu") {
    throw InputError("this build has no CUDA back end");
  }
  backend_ = make_cpu_backend(threads_);
}

}  // namespace contactnet
