"""Add runs to the team's leaderboard under results/, and push them. Example: opb share runs/current"""

import argparse
from pathlib import Path

from opb.errors import OpbError
from opb.pipeline.continuing import latest_of_each, runs_in
from opb.pipeline.job import RUNS
from opb.pipeline.known_runs import in_results
from opb.pipeline.sharing import collect, share
from opb.pipeline.steps import finished_run
from opb.runs.opening import CURRENT
from opb.runs.outdated import lineage
from opb.runs.run import Run, load_run


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="a run's folder; runs/current is the last")
    parser.add_argument("--refresh", action="store_true", help="share each shared system's run on today's dataset")


def run(args: argparse.Namespace) -> None:
    runs = list(map(_kept, args.runs))
    if args.refresh:
        shared = in_results()
        kept = [finished_run(folder) for _, folder, _ in collect(shared) if folder]
        lineages = set(map(lineage, kept))
        runs += [each for each, _ in latest_of_each([*kept, *runs_in(RUNS)]) if lineage(each) in lineages]
    if not runs:
        raise OpbError("name the runs to share, such as `opb share runs/current` for the last one")
    for line in share(list({each.name: each for each in runs}.values())):
        print(line)


def _kept(path: Path) -> Run:
    """The kept run knows where it came from, and may be graded again without touching DVC's outs."""
    named = finished_run(path)
    return (path.name == CURRENT and load_run(path.with_name(named.name))) or named
