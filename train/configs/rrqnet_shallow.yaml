# The rrQNet paper's baseline: ten neurons on each pair's 441 + 1 inputs.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
output: ../../runs/rrqnet_shallow

model: {design: shallow, width: 10}
maps: {per_chain: 1}
training: {epochs: 2, batch: 2, crop: 96}
optimiser: {name: adam, learning_rate: 0.003, decay_share: 0.5}
