# rrQNet as published. It needs a GPU, or much patience.
data:
  train: ../../corpus/train/manifest.tsv
  valid: ../../corpus/valid/manifest.tsv
  cache: ../../runs/cache
output: ../../runs/rrqnet_paper

model:
  design: paper
  width: 64
  evolutionary_blocks: 55
  reconciliation_blocks: 40
  kernel: 5

maps:
  per_chain: 1

training:
  epochs: 50
  batch: 2
  crop: 256

optimiser:
  name: adam
  learning_rate: 0.001
