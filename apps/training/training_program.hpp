#pragma once

#include <string>

#include <contactnet/train/train_models.hpp>

namespace contactnet::app {

using TrainModel = std::filesystem::path (*)(const Context&, Config, RunStart, ProcessGroup&);

/// The whole of train_rrqnet or train_rcmpm.
int run_training_program(const std::string& name, const std::string& description, TrainModel train,
                         int argc, char** argv);

}  // namespace contactnet::app
