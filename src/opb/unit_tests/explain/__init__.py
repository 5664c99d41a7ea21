"""Words and places for failures. Nothing here decides a verdict, so the benchmark version leaves it out."""
