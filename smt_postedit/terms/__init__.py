"""Listed terms in running text."""
