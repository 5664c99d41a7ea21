"""One system's outputs on disk: a run that opb made, or a folder of a user's predictions."""
