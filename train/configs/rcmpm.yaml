# The main run for the compact models; rcmpm_tuned.yaml follows it.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
  thinned_share: 0.1
output: ../../runs/rcmpm

model:
  sequence: {blocks: 3, width: 32, kernel: 5, norm: none}
  pairs: {blocks: 12, width: 48, kernel: 3, dilations: [1, 2, 4], norm: none}
  precision: true
  distance_head: true

maps:
  refiners: [../../models/weights/rcmpm_teacher.h5]

training:
  epochs: 24
  batch: 1
  crop: 176
  balanced: true
  average_steps: 400

optimiser:
  name: muon
  learning_rate: 0.003
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 100
  decay_share: 0.7
