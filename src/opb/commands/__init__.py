"""One module for each `opb` command, with `arguments(parser)` and `run(args)`: flags and printing, nothing else."""
