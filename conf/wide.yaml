# It learns from the accurate model, and is quick enough to label a whole archive for the default one.
name: wide
features: out/features
out: out/wide
checkpoints: out/checkpoints
seed: 0
splits: [test, fold1, fold2, fold3]

network: {dropout: 0.15, vector_dropout: 0.3, repetition: 0.6}
word_dropout: 0.05
weight_decay: 0.1
calibration: {slope: 0.72, shift: -0.76}  # from `python -m benchmarks.confidence`
scoring_thresholds: {attitude: 0.5, sentiment: 0.6}

teacher:
  config: conf/accurate.yaml
  news: $ATTITUDES_DATA/news/rt/rt-[0-4].jsonl.gz  # rt-5 is kept for calibration, rt-6 and rt-7 for judging
  articles: 5000
  sentences: 44000

pretraining:
  steps: 1200
  learning_rate: 0.004
  corpora:
    written: {terms: 1700, neutral_weight: 0.5, weight: 1.5}
    generated: {terms: 600}
    rusentne: {terms: 400, neutral_weight: 0.4, weight: 0.7}
    ruattitudes: {terms: 300, weight: 0.7, layer: distant, by_sentence: true}

distilling:
  steps: 4000
  learning_rate: 0.004
  corpora:
    taught: {terms: 1700, weight: 5}
    written: {terms: 650, neutral_weight: 0.5}
    generated: {terms: 750, weight: 2}
    rusentne: {terms: 200, neutral_weight: 0.4, weight: 0.4}

tuning:
  steps: 100
  learning_rate: 0.001
  corpora:
    rusentrel: {terms: 300, neutral_weight: 0.5, leniency: 2, weight: 4}
    taught: {terms: 900, weight: 5}
    written: {terms: 450, neutral_weight: 0.5}
    generated: {terms: 450, weight: 2}
    rusentne: {terms: 400, neutral_weight: 0.4, weight: 0.8}
