# The rrQNet that ships. Its evolutionary module is rcmpm_extended.yaml's model.
data:
  train:
    - ../../corpus/train/manifest.tsv
    - ../../corpus/train_long/manifest.tsv
    - ../../corpus/train_sequences/manifest.tsv
    - ../../corpus/train_complexes/manifest.tsv
  valid: [../../corpus/valid/manifest.tsv, ../../corpus/valid_sequences/manifest.tsv]
  cache: ../../runs/cache
  thinned_share: 0.4
  thinned_rows: 100
  weights: {alignment: 1.3, bare: 0.3, rare: 4}
output: ../../runs/rrqnet_extended

model:
  design: extended
  evolutionary: ../../runs/rcmpm_extended/model.h5
  width: 32
  reconciliation_blocks: 6
  kernel: 3
  dilations: [1, 2, 4]
  triangle_every: 2
  summary_every: 2

language:
  model: esm2
  alignment_share: 0.2
  sequence_share: 0.65
  longest: 200
  longer_share: 0.25

maps: {plmdca: 0.03, couplings: 0.12, given: 0.04, refined: 0.09, informed: 0.1, simulated: 0.04, decoy: 0.06, structure: 0.52, per_chain: 3, wrong_weight: 1.3}

training:
  epochs: 10
  steps: 2500
  batch: 1
  crop: 144
  joined: 0.15
  balanced: true
  average_steps: 400

optimiser:
  name: muon
  learning_rate: 0.0025
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 100
  decay_share: 0.5
