# The second run for the compact models. rcmpm.yaml's model is its start, and makes its rough maps.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
  thinned_share: 0.6
  thinned_rows: 100
output: ../../runs/rcmpm_tuned
start_from: ../../runs/rcmpm/model.h5
seed: 2

model:
  sequence: {blocks: 3, width: 32, kernel: 5, norm: none}
  pairs: {blocks: 12, width: 48, kernel: 3, dilations: [1, 2, 4], norm: none, triangle_every: 3}
  precision: true
  distance_head: true

maps:
  plmdca: 0.35
  couplings: 0.13
  given: 0.05
  refined: 0.1
  informed: 0.3
  simulated: 0.05
  decoy: 0.02
  refiners: [../../models/weights/rcmpm_teacher.h5, ../../runs/rcmpm/model.h5]

training:
  epochs: 18
  batch: 1
  crop: 176
  balanced: true
  varied: true
  average_steps: 600

optimiser:
  name: muon
  learning_rate: 0.0025
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 100
  decay_share: 0.8
