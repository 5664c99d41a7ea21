"""Put the runs of every commit and pulled experiment under runs/. Example: dvc exp pull origin -A && opb collect"""

import argparse

from opb.pipeline.dvc import project_root
from opb.pipeline.known_runs import in_history
from opb.pipeline.sharing import collect


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    project_root()
    runs = in_history()
    if not runs:
        print("No commit or experiment has a run. Try `dvc exp pull origin -A`.")
    for shared, kept, is_new in collect(runs):
        if kept is None:
            print(f"{shared.where}: skipped, as its answers are neither in DVC's cache nor on its remote")
        else:
            print(f"{shared.where}: {'kept' if is_new else 'already kept'} as runs/{kept.name}")
