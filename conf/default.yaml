# The shipped model. `make model` featurizes the corpora and runs this.
name: default
features: out/features
out: out/model
seed: 0

network: {dropout: 0.2, vector_dropout: 0.4, repetition: 0.6}
word_dropout: 0.05
weight_decay: 0.1
scoring_thresholds: {attitude: 0.8, sentiment: 0.6}

teacher:
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  corpus: rusentne
  news: $ATTITUDES_DATA/news/rt/rt-[0-5].jsonl.gz  # rt-6 and rt-7 are kept for judging the output
  articles: 4000
  sentences_per_article: 6

pretraining:
  steps: 2600
  learning_rate: 0.004
  corpora:
    generated: {terms: 800}
    taught: {terms: 900, weight: 4}
    written: {terms: 1500, neutral_weight: 0.5, weight: 1.5}
    ruattitudes: {terms: 300, weight: 0.7, layer: distant, by_sentence: true}

tuning:
  steps: 850
  learning_rate: 0.002
  corpora:
    rusentrel: {terms: 300, neutral_weight: 0.5, leniency: 2}
    rusentne: {terms: 800, neutral_weight: 0.4, weight: 1.5}
    written: {terms: 900, neutral_weight: 0.5, weight: 1.5}
    generated: {terms: 400}
    taught: {terms: 1200, weight: 6}
