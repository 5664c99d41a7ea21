"""`opb grade`: grade a run, or a folder of predictions that something else made."""

import argparse
from pathlib import Path

from opb.commands import json_options
from opb.dataset.manifest import import_pyarrow_alone
from opb.errors import OpbError
from opb.grading.ensure import grade
from opb.grading.result import describe
from opb.runs.folder import UNIT_TESTS, Run
from opb.util.parallel import Workers


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="holds predictions/<page_id>.json, .md or .html")
    parser.add_argument("--dataset", help="a folder, hf://datasets/<repo> or a name (default: the run's own)")
    parser.add_argument("--manifest", help="another manifest than the dataset's default")
    parser.add_argument("--partial", action="store_true", help="grade an unfinished run, failing its missing pages")
    parser.add_argument("--scorer", action="append", help="unit_tests (default), transcript, reference_free, or yours")
    parser.add_argument("--options", metavar="JSON", help="the scorer's options, inline or in a file")
    parser.add_argument("--workers", type=int, help="processes (default: every core, when the work is large)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")


def run(args: argparse.Namespace) -> None:
    if args.workers is not None and args.workers < 1:
        raise OpbError("--workers must be 1 or more")
    if args.scorer is None:
        import_pyarrow_alone()
    folder = Run(args.run)
    dataset = folder.dataset(args.dataset, args.manifest)
    workers = Workers(args.workers, args.scheduler)
    summaries = {}
    for scorer in args.scorer or [UNIT_TESTS]:
        if scorer == UNIT_TESTS:
            summaries[scorer] = grade(folder, dataset, partial=args.partial, executor=workers)
        else:
            from opb.grading.beside import grade_beside

            options = json_options(args.options)
            summaries[scorer] = grade_beside(folder, dataset, scorer, options, partial=args.partial, executor=workers)
            if not summaries[scorer]["pages"]:
                raise OpbError(f"{scorer} found no page of {dataset.source} that it can score")
    print(describe(folder, summaries))
