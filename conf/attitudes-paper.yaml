# The first paper's Table 2, on the paper's own schedule. These settings are also the defaults.
kind: grid
name: attitudes-paper
task: attitudes
features: out/features
out: out/attitudes-paper

settings:
  most_terms: 50
  most_apart: 10
  feature_size: 5
  window: 3
  filters: 300
  attention_size: 10
  lstm_size: 128
  dropout: 0.2
  optimizer: adadelta
  learning_rate: 1.0
  batch_size: 2
  bag_size: 3
  epochs: 150
  check_every: 10
  stop_at_f1: 0.85

tables:
  attitudes-paper:
    mode: [ds, sl]
    scale: [3, 2]
    encoder: [cnn, att-cnn, pcnn, att-pcnn, bilstm, att-blstm]
    split: [fold1, fold2, fold3, test]
