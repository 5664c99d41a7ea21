"""The steps of a run, which the DVC stages and `opb run` share."""
