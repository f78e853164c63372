# The first paper's Table 2, on a schedule that one core finishes. attitudes-paper.yaml has the paper's own.
kind: grid
name: attitudes
task: attitudes
features: out/features
out: out/attitudes
results: docs/results

# Only what differs from the paper.
settings:
  word_size: 66
  optimizer: adam
  learning_rate: 0.005
  decay: linear
  batch_size: 32
  epochs: 10
  neutral_share: 0.35
  distant_pairs: 400
  distant_neutral_pairs: 400
  distant_fades: true
  threshold: 0.4

tables:
  attitudes:
    mode: [ds, sl]
    scale: [3, 2]
    encoder: [cnn, att-cnn, pcnn, att-pcnn, bilstm, att-blstm]
    split: [fold1, fold2, fold3, test]
  # The encoder with the best 3-scale CV above, without the texts that stand on both sides of a split.
  attitudes-twin-free:
    twins: [dropped]
    mode: [ds, sl]
    scale: [3, 2]
    encoder: [att-cnn]
    split: [fold1, fold2, fold3, test]
