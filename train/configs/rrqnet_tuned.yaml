# A last epoch for rrqnet.yaml's model, on many shallow alignments with maps made from deep ones.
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
  reconciliation_blocks: 4
  kernel: 3
  dilations: [1, 2, 4]

maps:
  refined: 0.55
  per_chain: 2
  refiners: [../../models/weights/rcmpm_teacher.h5]

training:
  epochs: 1
  batch: 1
  crop: 160
  balanced: true
  average_steps: 200

optimiser:
  name: muon
  learning_rate: 0.001
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 50
  decay_share: 0.7
