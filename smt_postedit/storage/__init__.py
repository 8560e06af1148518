"""Versioned folders, locks and atomic replacement."""
