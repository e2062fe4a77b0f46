# The RCMPM that ships: a copy of rcmpm_extended.yaml's model that also reads that model's prediction.
data:
  train:
    - ../../corpus/train/manifest.tsv
    - ../../corpus/train_long/manifest.tsv
    - ../../corpus/train_sequences/manifest.tsv
    - ../../corpus/train_complexes/manifest.tsv
  valid:
    - ../../corpus/valid/manifest.tsv
    - ../../corpus/valid_long/manifest.tsv
    - ../../corpus/valid_sequences/manifest.tsv
  cache: ../../runs/cache
  thinned_share: 0.4
  thinned_rows: 100
  weights: {alignment: 0.75, bare: 0.03, rare: 1.2, long: 2}
start_from: ../../runs/rcmpm_extended/model.h5
output: ../../runs/rcmpm_second_pass

model:
  design: extended
  evolutionary: ../../runs/rcmpm_extended/model.h5
  sequence: {blocks: 3, width: 32, kernel: 5, norm: none}
  pairs: {blocks: 12, width: 48, kernel: 3, dilations: [1, 2, 4], norm: none, triangle_every: 3, summary_every: 4}

language:
  model: esm2
  alignment_share: 0.35
  sequence_share: 0.92
  longest: 1
  longer_share: 0.075

maps: {plmdca: 0.55, couplings: 0.06, given: 0.04, refined: 0, informed: 0.06, simulated: 0.02, decoy: 0.02, structure: 0.25}

training:
  epochs: 4
  steps: 2400
  batch: 1
  crop: 264
  joined: 0.5
  balanced: true
  average_steps: 600

optimiser:
  name: muon
  learning_rate: 0.0008
  momentum: 0.95
  weight_decay: 0.05
  clip: 5
  warmup_steps: 100
  decay_share: 0.9
