#include <algorithm>

#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/train/data/misfolding.hpp>
#include "tests/studies/studies.hpp"

namespace contactnet::study {

Alignment Benchmark::alignment(const Chain& chain) const {
  Alignment rows = reread_alignment(chain);
  if (one_row) rows.states.resize(rows.length());
  return rows;
}

double Benchmark::neff(const Chain& chain) const {
  const Alignment rows = alignment(chain);
  return AlignmentFeatures(context, rows).neff();
}

ContactMap Benchmark::foreign_structure(size_t index) const {
  const Chain& own = chains[index];
  const Chain* other = &chains[(index + 1) % chains.size()];
  for (size_t step = chains.size() - 1; step > 0; --step) {
    const Chain& chain = chains[(index + step) % chains.size()];
    if (chain.length >= own.length && chain.files.cluster != own.files.cluster) other = &chain;
  }
  const auto& segments = other->native.mapping.segments;
  Residues residues = whole_chain(own.length);
  for (int64_t& position : residues)
    position = (position + (segments.empty() ? 0 : segments.front().first)) % other->length;
  return map_of(select_truth(other->native, residues, own.native.chains));
}

std::string method_of(const Chain& chain, size_t map) {
  std::string name = chain.files.contacts[map].stem().string();
  name = name.substr(name.rfind('.') + 1);
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

}  // namespace contactnet::study
