"""The phrase-based post-editor."""
