# The accurate model, whose pretrained stage also teaches the default one. `make accurate` runs this.
name: accurate
features: out/features
out: out/accurate
checkpoints: out/checkpoints
seed: 0
splits: [test, fold1, fold2, fold3]

encoder: {name: FacebookAI/xlm-roberta-base, layers: 8, learning_layers: 4, learning_rate: 0.00012}
network: {width: 192, dilations: [1, 2], dropout: 0.1, vector_dropout: 0.4, repetition: 0.6}
word_dropout: 0.1
frame_weight: 0.2
weight_decay: 0.01
calibration: {slope: 0.61, shift: -0.69}
scoring_thresholds: {attitude: 0.5, sentiment: 0.6}

pretraining:
  steps: 1100
  learning_rate: 0.001
  corpora:
    written: {terms: 290, neutral_weight: 0.5}
    rusentne: {terms: 150, neutral_weight: 0.4, weight: 0.7}
    generated: {terms: 20, weight: 0.15}

tuning:
  steps: 150
  learning_rate: 0.0005
  corpora:
    rusentrel: {terms: 300, neutral_weight: 0.5, leniency: 2}
    rusentne: {terms: 500, neutral_weight: 0.4}
    written: {terms: 350, neutral_weight: 0.5}
    generated: {terms: 200, weight: 0.5}
