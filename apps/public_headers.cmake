# The library's interface, with contactnet.hpp. These are installed, include only each other and the
# standard library, and open their namespace with default visibility. All other symbols are hidden.
set(CONTACTNET_PUBLIC_HEADERS
  core/error.hpp core/files.hpp core/memory.hpp core/memory_error.hpp core/numbers.hpp
  core/observer.hpp core/random.hpp core/resources.hpp core/tensor.hpp core/version.hpp
  data/alignment.hpp data/chain_layout.hpp data/contact_map.hpp data/evaluation.hpp
  data/evaluation_report.hpp data/features/alignment_features.hpp data/features/precision.hpp
  data/file_kind.hpp data/manifest.hpp data/map_fitting.hpp data/map_output.hpp data/map_plot.hpp
  data/model_output.hpp data/native_contacts.hpp data/npy.hpp data/plot.hpp data/profile.hpp
  data/query.hpp data/selection.hpp data/statistics.hpp data/structure.hpp
  data/target_evaluation.hpp data/text_output.hpp
  kernels/alignment.hpp kernels/backend.hpp kernels/context.hpp kernels/convolution.hpp
  kernels/device_choice.hpp kernels/device_links.hpp kernels/elementwise.hpp kernels/layout.hpp
  kernels/normalisation.hpp kernels/operations.hpp kernels/pointwise.hpp kernels/product.hpp
  kernels/training.hpp kernels/transformer.hpp kernels/triangle.hpp kernels/workspace.hpp
  layers/channels.hpp layers/checks.hpp layers/convolution.hpp layers/epilogue.hpp
  layers/graph.hpp layers/layer.hpp layers/network.hpp layers/normalisation.hpp layers/pairs.hpp
  layers/plan.hpp layers/pointwise.hpp layers/registry.hpp layers/settings.hpp
  layers/transformer.hpp layers/value_type.hpp
  models/features/feature_job.hpp models/inference/evidence.hpp models/inference/manifest_jobs.hpp
  models/inference/refiner.hpp models/inference/report.hpp models/inference/scorer.hpp
  models/inference/target.hpp models/language/language_model.hpp models/model.hpp
  models/networks/blocks.hpp models/networks/extended.hpp models/networks/properties.hpp
  models/networks/rcmpm.hpp models/networks/rrqnet.hpp models/results/outputs.hpp
  train/checkpoint.hpp train/config.hpp train/optimiser.hpp train/process_group.hpp
  train/run_folder.hpp train/task.hpp train/train_models.hpp train/trainer.hpp)
