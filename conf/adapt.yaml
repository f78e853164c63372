# Tune the bundled model on your own labels. docs/labelling.md has the guide and the other settings.
kind: adapt
name: adapted
features: out/my-features  # what `featurize` wrote, or the folder that `label aggregate` wrote
out: out/adapted
