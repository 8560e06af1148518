"""Correcting files and folders."""
