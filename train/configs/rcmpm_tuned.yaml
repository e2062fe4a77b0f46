# A last epoch for rcmpm.yaml's model, on many shallow alignments with maps made from deep ones.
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
  pairs: {blocks: 12, width: 48, kernel: 3, dilations: [1, 2, 4], norm: none}
  precision: true
  distance_head: true

maps:
  plmdca: 0.25
  couplings: 0.1
  refined: 0.45
  refiners: [../../models/weights/rcmpm_teacher.h5]

training:
  epochs: 1
  batch: 1
  crop: 176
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
