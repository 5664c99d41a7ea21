"""Deciding tests: reading outputs, matching text, and one check for each test type."""
