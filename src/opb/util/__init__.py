"""Plumbing that knows nothing of parsers or tests."""
