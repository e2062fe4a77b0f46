#pragma once

namespace contactnet {

/// The heavy arithmetic behind the features of an alignment.
class AlignmentKernels {
 public:
  virtual ~AlignmentKernels() = default;
};

}  // namespace contactnet
