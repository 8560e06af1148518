"""N-gram language models: estimation, interpolation, queries and adaptation."""
