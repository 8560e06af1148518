"""Proposers aim for recall: each offers edits that might be right, and the chooser decides."""
