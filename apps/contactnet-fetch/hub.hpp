#pragma once

#include <string>

#include <contactnet/core/observer.hpp>

namespace contactnet::app {

/// Brings the hub's cache up to date with an ESM-2's main branch. Each file is checked against the
/// hub's checksum, and downloaded only if that differs. Throws NetworkError if the hub is out of
/// reach, and InputError if it has no such model.
void fetch_from_hub(const std::string& hub_name, const Observer& observer);

}  // namespace contactnet::app
