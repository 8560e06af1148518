"""Pronunciations and the distance between them."""
