"""Error rates, name and translation metrics, and their significance."""
