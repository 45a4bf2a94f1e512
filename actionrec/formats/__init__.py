"""Each released version of the feature and model files, spelled out, and the upgrades between them."""
