"""Building blocks of the compiled loops: hash tables, ragged arrays and boosted trees."""
