"""Getting answers from a system: the store, the budget, retries and worker processes."""
