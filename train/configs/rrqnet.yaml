# The main run for the compact models; rrqnet_tuned.yaml follows it.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
  thinned_share: 0.1
output: ../../runs/rrqnet

model:
  design: compact
  width: 32
  evolutionary_blocks: 12
  reconciliation_blocks: 4
  kernel: 3
  dilations: [1, 2, 4]

maps:
  per_chain: 2
  refiners: [../../models/weights/rcmpm_teacher.h5]

training:
  epochs: 24
  batch: 1
  crop: 160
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
