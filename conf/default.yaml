# The shipped model. `make model` runs this. docs/training.md has the keys.
name: default
features: out/features
out: out/default
checkpoints: out/checkpoints
validation: news-dev
splits: [test, fold1, fold2, fold3]
scoring_thresholds: {attitude: 0.6, sentiment: 0.5}

members:
  - network:
      width: 128
      word_layer: 512
      dropout: 0.05
      vector_dropout: 0.08
      encoders:
        - {type: convolutions, dilations: [1, 2]}
        - {type: arcs}
        - {type: context}
        - {type: arcs, layers: 2}
      heads:
        attitudes: {type: cues, size: 40, least_cue: 0.07}
        sentiment: {type: tones}
        rusentne: {type: mentions}
    schedule: {epochs: 11, batch_size: 48000, learning_rate: 0.006, word_dropout: 0.03}
    corpora:
      news-train: {passes: 1.5}
      news-unlabelled: {teacher: accurate, weight: 2}
      rusentne: {heads: [rusentne], passes: 4}
