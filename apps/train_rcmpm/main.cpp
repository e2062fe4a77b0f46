#include "apps/training/training_program.hpp"

int main(int argc, char** argv) {
  return contactnet::app::run_training_program("train_rcmpm",
                                               "Trains RCMPM, which refines a contact map.",
                                               contactnet::train_rcmpm, argc, argv);
}
