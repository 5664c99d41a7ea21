"""Keeping a run's grades up to date, and the versions that tie them to their inputs."""
