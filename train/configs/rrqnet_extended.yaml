# The rrQNet that ships. It takes its evolutionary module, and the maps of a refiner, from
# rcmpm_second_pass.yaml's model.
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
  shuffled_share: 0.25
  weights: {alignment: 1.3, bare: 0.12, rare: 5}
output: ../../runs/rrqnet_extended

model:
  design: extended
  evolutionary: ../../runs/rcmpm_second_pass/model.h5
  width: 32
  reconciliation_blocks: 6
  kernel: 3
  dilations: [1, 2, 4]
  triangle_every: 2
  summary_every: 2

language:
  model: esm2
  alignment_share: 0.25
  sequence_share: 0.85
  longest: 110
  longer_share: 0.075

maps: {plmdca: 0.03, couplings: 0.13, given: 0.06, refined: 0.1, informed: 0.2, simulated: 0.03, decoy: 0.06, structure: 0.39,
       mistaken: 0.3, per_chain: 4, wrong_weight: 1.15}

training:
  epochs: 10
  steps: 2500
  batch: 1
  crop: 168
  joined: 0.15
  balanced: true
  average_steps: 400

optimiser:
  name: muon
  learning_rate: 0.0015
  momentum: 0.95
  weight_decay: 0.05
  clip: 5
  warmup_steps: 100
  decay_share: 0.9
