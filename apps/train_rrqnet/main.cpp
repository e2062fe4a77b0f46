#include "apps/training/training_program.hpp"

int main(int argc, char** argv) {
  return contactnet::app::run_training_program(
      "train_rrqnet", "Trains rrQNet, which estimates how accurate a contact map is.",
      contactnet::train_rrqnet, argc, argv);
}
