# What a collected corpus adds, on a short schedule: train with the line that names it, and without.
name: collected
features: out/features
out: out/collected
splits: [fold1, fold2, fold3]
threshold_folds: 2

pretraining:
  steps: 400
  learning_rate: 0.004
  corpora:
    written: {terms: 1500, neutral_weight: 0.5}

tuning:
  steps: 100
  learning_rate: 0.002
  corpora:
    rusentrel: {terms: 600, neutral_weight: 0.5, leniency: 2}
    written: {terms: 500, neutral_weight: 0.5}
    rt-corpus: {terms: 300}
