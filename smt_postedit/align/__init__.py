"""Alignment of raw with corrected words."""
