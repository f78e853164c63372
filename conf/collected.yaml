# What a collected corpus adds, on a short schedule: train with the line that names it, and without.
name: collected
features: out/features
out: out/collected
validation: news-dev

members:
  - network: {width: 96}
    schedule: {epochs: 4, batch_size: 4000}
    corpora:
      news-train: {}
      rt-corpus: {heads: [attitudes]}
