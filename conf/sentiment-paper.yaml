# The second paper's IAN with the paper's own settings.
kind: grid
name: sentiment-paper
task: sentiment
out: out/sentiment  # shared with sentiment.yaml, for the vectors that it has computed
results: docs/results

settings:
  vectors: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2  # in place of ELMo
  batch_size: 4
  dropout: 0.3
  lstm_size: 150
  learning_rate: 0.01
  l2: 0.001

tables:
  sentiment-paper:
    corpus: [restaurants, rusentne]
    model: [ian]
