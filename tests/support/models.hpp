#pragma once

#include <contactnet/models/model.hpp>

namespace contactnet::test {

/// An rrQNet that can be followed by hand. With x the precision matrix's first channel times
/// `gain`, "confidence" is sigmoid(x + candidate - 1) and "contacts" is sigmoid(x).
Model transparent_rrqnet(float gain = 1);

/// A small RCMPM with random weights, which reads every feature.
Model tiny_rcmpm();

/// With random weights, and no language model.
Model tiny_extended_rcmpm();
Model tiny_two_pass_rcmpm();
Model tiny_extended_rrqnet();

}  // namespace contactnet::test
