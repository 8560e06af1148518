"""Looking words and names up by sound."""
