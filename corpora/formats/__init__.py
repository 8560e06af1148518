"""Readers and in-place writers of transcript formats."""
