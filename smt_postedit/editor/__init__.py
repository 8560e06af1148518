"""Proposers, the chooser and written form, put together."""
