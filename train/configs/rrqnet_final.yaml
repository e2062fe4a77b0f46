# The last run for the compact models, which calibrates them: plain crops, more maps that know no
# more than the alignment, and more weight on wrong pairs. It also meets the final RCMPM's maps.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
  thinned_share: 0.6
  thinned_rows: 100
output: ../../runs/rrqnet_final
start_from: ../../runs/rrqnet_tuned/model.h5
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
  plmdca: 0.12
  couplings: 0.22
  given: 0.05
  refined: 0.2
  informed: 0.3
  simulated: 0.05
  decoy: 0.06
  per_chain: 2
  wrong_weight: 1.35
  refiners: [../../models/weights/rcmpm_teacher.h5, ../../runs/rcmpm/model.h5, ../../runs/rcmpm_tuned/model.h5]

training:
  epochs: 1
  batch: 1
  crop: 160
  balanced: true
  average_steps: 600

optimiser:
  name: muon
  learning_rate: 0.0005
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 100
  decay_share: 0.8
