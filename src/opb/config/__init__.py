"""A run's settings: their schema, and the one loader of the files under conf/."""
