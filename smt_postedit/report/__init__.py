"""Error analysis and comparison of systems."""
