# RCMPM as published. The paper leaves the widths, the kernels and the norm open.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
output: ../../runs/rcmpm_paper

model:
  sequence_features: all  # its ablations: pssm, pssm_and_structure
  gcn_layers: 2           # and 0
  sequence: {blocks: 3, width: 32, kernel: 5, norm: batch}
  pairs: {blocks: 30, width: 64, kernel: 3, norm: batch}

training:
  epochs: 50
  batch: 2
  crop: 256

optimiser:
  name: sgd
  learning_rate: 0.01
