#pragma once

#include <filesystem>

#include <contactnet/train/config.hpp>
#include <contactnet/train/process_group.hpp>
#include <contactnet/train/run_folder.hpp>

namespace [[gnu::visibility("default")]] contactnet {

// Whole training runs, as train_rrqnet and train_rcmpm make them. Each leaves its best model, a
// checkpoint and a metrics log in the config's output folder, and returns the model file's path.

std::filesystem::path train_rrqnet(const Context& context, Config config, RunStart start,
                                   ProcessGroup& group);

std::filesystem::path train_rcmpm(const Context& context, Config config, RunStart start,
                                  ProcessGroup& group);

}  // namespace contactnet
