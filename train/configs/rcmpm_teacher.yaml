# One epoch of a small RCMPM. The compact models train on its maps, which look like a neural
# predictor's. It has seen each chain about once, so it is no better on them than on new chains.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
output: ../../runs/rcmpm_teacher

model:
  sequence: {blocks: 3, width: 32, kernel: 5, norm: none}
  pairs: {blocks: 12, width: 32, kernel: 3, dilations: [1, 2, 4], norm: none}
  precision: true
  distance_head: true

training:
  epochs: 1
  batch: 1
  crop: 128
  balanced: true
  average_steps: 400

optimiser:
  name: muon
  learning_rate: 0.002
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 100
  decay_share: 0.7
