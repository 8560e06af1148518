"""Error rates, retrieval scores and significance."""
