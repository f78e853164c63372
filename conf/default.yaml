# The shipped model. `make model` featurizes the corpora and runs this.
name: default
features: out/features
out: out/model
seed: 0

pretraining:
  steps: 1200
  learning_rate: 0.003
  corpora:
    generated: {terms: 1500}
    ruattitudes: {terms: 1000, layer: distant, by_sentence: true}

tuning:
  steps: 300
  learning_rate: 0.0015
  corpora:
    rusentrel: {terms: 500, neutral_weight: 0.5}
    rusentne: {terms: 1500, neutral_weight: 0.5}
    generated: {terms: 600}
    ruattitudes: {terms: 300, weight: 0.5, layer: distant, by_sentence: true}
