# The second paper's Tables 2 and 3. sentiment-paper.yaml has the paper's own settings for IAN.
kind: grid
name: sentiment
task: sentiment
out: out/sentiment
results: docs/results

settings:
  vectors: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2  # in place of ELMo
  batch_size: 32
  learning_rate: 0.002
  decay: linear
  l2: 0.0001
  epochs: 6
  balance: 0.5
  automl_trials: 12

tables:
  sentiment:
    corpus: [restaurants, rusentne]
    model: [ian, random, majority, lexicon, automl]
  sentiment-static:
    corpus: [restaurants, rusentne]
    model: [ian]
    vectors: [navec]
