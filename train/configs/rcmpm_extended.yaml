# The first pass of the RCMPM that ships. It needs `contactnet fetch`, and about 16 GB of cache.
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
  weights: {alignment: 5, bare: 0.3, rare: 3}
output: ../../runs/rcmpm_extended

model:
  design: extended
  sequence: {blocks: 3, width: 32, kernel: 5, norm: none}
  pairs: {blocks: 12, width: 48, kernel: 3, dilations: [1, 2, 4], norm: none, triangle_every: 3, summary_every: 4}

language:
  model: esm2
  alignment_share: 0.15
  sequence_share: 0.85
  longest: 200
  longer_share: 0.25

maps: {plmdca: 0.62, couplings: 0.07, given: 0.04, refined: 0.01, informed: 0.05, simulated: 0.02, decoy: 0.02, structure: 0.17}

training:
  epochs: 24
  steps: 3200
  batch: 1
  crop: 168
  joined: 0.4
  balanced: true
  varied: true
  average_steps: 800

optimiser:
  name: muon
  learning_rate: 0.002
  momentum: 0.95
  weight_decay: 0.1
  clip: 5
  warmup_steps: 100
  decay_share: 0.8
