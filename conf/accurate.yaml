# The accurate model, which also teaches the default one. `make accurate` runs this. docs/training.md has the keys.
name: accurate
features: out/features
out: out/accurate
checkpoints: out/checkpoints
validation: news-dev
splits: [test, fold1, fold2, fold3]
scoring_thresholds: {attitude: 0.6, sentiment: 0.5}

members:
  - &transformer
    network:
      width: 192
      dropout: 0.15
      vector_dropout: 0.3
      encoders:
        - {type: transformer, model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, rank: 24}
        - {type: lstm}
        - {type: arcs}
        - {type: context}
        - {type: arcs}
      heads: &heads
        attitudes: {type: cues}
        sentiment: {type: tones}
        rusentne: {type: mentions}
    schedule: {seed: 0, epochs: 6, batch_size: 22000, learning_rate: 0.0025}
    corpora: &corpora
      news-train: {}
      rusentne: {heads: [rusentne], passes: 2}

  - <<: *transformer
    schedule: {seed: 1, epochs: 6, batch_size: 22000, learning_rate: 0.0025}

  # This one has no transformer, so it makes other mistakes.
  - network:
      width: 192
      word_layer: 512
      dropout: 0.2
      vector_dropout: 0.25
      encoders:
        - {type: convolutions, dilations: [1]}
        - {type: lstm, layers: 2}
        - {type: arcs, layers: 2}
        - {type: context}
        - {type: arcs}
      heads: *heads
    schedule: {seed: 2, epochs: 13, batch_size: 24000, learning_rate: 0.004}
    corpora: *corpora
