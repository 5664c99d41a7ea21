"""Show the size of the store, the cache and runs/, and prune what can be computed again. Example: opb disk --prune"""

import argparse
from pathlib import Path

from opb.errors import OpbError
from opb.pipeline.housekeeping import delete_runs, prune, size
from opb.pipeline.job import RUNS
from opb.runs.run import Run, load_run
from opb.util import paths
from opb.util.terminal import print_table


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prune", action="store_true", help="remove the cache and kept runs' HTML reports")
    parser.add_argument(
        "--delete", nargs="+", default=[], type=Path, metavar="RUN", help="delete these runs and their paid answers"
    )


def run(args: argparse.Namespace) -> None:
    if doomed := list(map(_run_in, args.delete)):
        count = delete_runs(doomed, RUNS)
        print(f"Deleted, with {count:,} answer{'s' * (count != 1)} that no other run under runs/ uses.")
    if args.prune:
        prune(RUNS)
    places = [
        ("store", paths.store_dir(), "paid answers"),
        ("cache", paths.cache_dir(), "can be computed again"),
        ("runs", RUNS, "answers, grades and reports"),
    ]
    if root := paths.dvc_root(paths.workspace()):
        places.append(("DVC's cache", paths.dvc_cache(root), "`dvc gc` prunes it"))
    print_table([[name, f"{size(path) / 1e6:,.1f} MB", f"{path} ({use})"] for name, path, use in places], left=None)


def _run_in(folder: Path) -> Run:
    if (found := load_run(folder)) is None:
        raise OpbError(f"{folder}: no run that opb made is there")
    return found
