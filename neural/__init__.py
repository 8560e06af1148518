"""The phoneme-augmented Transformer of Wang et al. (2020)."""
