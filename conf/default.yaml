# The shipped model. `make model` featurizes the corpora and runs this.
name: default
features: out/features
out: out/default
checkpoints: out/checkpoints
seed: 0
splits: [test, fold1, fold2, fold3]

network: {width: 64, dropout: 0, vector_dropout: 0.05, repetition: 0.6}
word_dropout: 0.02
weight_decay: 0.05
calibration: {slope: 0.54, shift: -0.59}  # from `python -m benchmarks.confidence`
scoring_thresholds: {attitude: 0.5, sentiment: 0.6}

teacher:
  config: conf/wide.yaml
  seeds: [0, 1]
  news: $ATTITUDES_DATA/news/rt/rt-[0-4].jsonl.gz  # rt-5 is kept for calibration, rt-6 and rt-7 for judging
  articles: 5000
  sentences: 200000  # all of them

distilling:
  steps: 16000
  learning_rate: 0.005
  corpora:
    taught: {terms: 4500, weight: 13}
    written: {terms: 450, neutral_weight: 0.5}
    generated: {terms: 550, weight: 2}
    rusentne: {terms: 150, neutral_weight: 0.4, weight: 0.4}

tuning:
  steps: 100
  learning_rate: 0.001
  corpora:
    rusentrel: {terms: 300, neutral_weight: 0.5, leniency: 2, weight: 4}
    taught: {terms: 900, weight: 5}
    written: {terms: 450, neutral_weight: 0.5}
    generated: {terms: 450, weight: 2}
    rusentne: {terms: 400, neutral_weight: 0.4, weight: 0.8}
