"""Pairs, transcripts and simulated errors."""
