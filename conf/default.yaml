# The shipped model. `make model` featurizes the corpora and runs this.
name: default
features: out/features
out: out/model
seed: 0

network: {dropout: 0.2, vector_dropout: 0.4, repetition: 0.6}
word_dropout: 0.05
weight_decay: 0.1
scoring_thresholds: {attitude: 0.7, sentiment: 0.7}

pretraining:
  steps: 2600
  learning_rate: 0.004
  corpora:
    generated: {terms: 900}
    written: {terms: 1500, neutral_weight: 0.5, weight: 1.5}
    ruattitudes: {terms: 400, weight: 0.7, layer: distant, by_sentence: true}

tuning:
  steps: 550
  learning_rate: 0.002
  corpora:
    rusentrel: {terms: 400, neutral_weight: 0.5, leniency: 2}
    rusentne: {terms: 1400, neutral_weight: 0.3, weight: 2}
    written: {terms: 900, neutral_weight: 0.5, weight: 1.5}
    generated: {terms: 400}
