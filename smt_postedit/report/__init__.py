"""Error analysis, comparisons of systems, and the pages that show them."""
