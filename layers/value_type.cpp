#include <contactnet/layers/value_type.hpp>

#include <fmt/format.h>

#include <contactnet/core/error.hpp>

namespace contactnet {

std::string to_string(Domain domain) {
  switch (domain) {
    case Domain::residues:
      return "residues";
    case Domain::pairs:
      return "pairs";
    case Domain::image:
      return "image";
  }
  __builtin_unreachable();
}

Domain domain_named(std::string_view name) {
  for (const Domain domain : {Domain::residues, Domain::pairs, Domain::image}) {
    if (name == to_string(domain)) return domain;
  }
  throw InputError(fmt::format("there is no domain '{}'", name));
}

}  // namespace contactnet
