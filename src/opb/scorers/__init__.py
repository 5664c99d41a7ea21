"""The scorers, each in one module or package. `contract` says what a scorer is, and `catalog` lists them."""
