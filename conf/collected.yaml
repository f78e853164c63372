# What a collected corpus adds to labelled news, on a schedule that one core finishes. docs/collecting.md has the result.
kind: grid
name: collected
task: news
features: out/features
out: out/collected

settings:
  network:
    width: 64
    dropout: 0.05
    vector_dropout: 0.1
    encoders: [{type: convolutions, dilations: [1, 2]}, {type: arcs}, {type: context}, {type: arcs}]
    heads: {attitudes: {type: cues, size: 32, least_cue: 0.07}, sentiment: {type: tones}}
  batch_size: 3000
  learning_rate: 0.005
  distant_corpus: my-news

# The mode `sl` learns from labelled documents alone, and `ds` adds the collected corpus.
tables:
  collected-alone: {documents: [0], epochs: [15], mode: [ds], seed: [0, 1, 2]}
  collected-few: {documents: [500], epochs: [20], mode: [sl, ds], seed: [0, 1, 2]}
  collected-all: {epochs: [3], mode: [sl, ds], seed: [0, 1, 2]}
