# The second run for the compact models. It starts from rrqnet.yaml's model, and adds to it.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
  thinned_share: 0.6
  thinned_rows: 100
output: ../../runs/rrqnet_tuned
start_from: ../../runs/rrqnet/model.h5
seed: 2

model:
  design: compact
  width: 32
  evolutionary_blocks: 12
  reconciliation_blocks: 6
  kernel: 3
  dilations: [1, 2, 4]
  triangle_every: 2

maps:
  plmdca: 0.06
  couplings: 0.18
  given: 0.05
  refined: 0.17
  informed: 0.42
  simulated: 0.06
  decoy: 0.06
  per_chain: 2
  refiners: [../../models/weights/rcmpm_teacher.h5, ../../runs/rcmpm/model.h5]

training:
  epochs: 14
  batch: 1
  crop: 160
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
