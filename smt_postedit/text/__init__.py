"""Tokens, edits and the written and spoken forms of words."""
