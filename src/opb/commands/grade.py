"""`opb grade`: grade a run, or a folder of predictions that something else made."""

import argparse
from pathlib import Path

from opb.commands.flags import json_options
from opb.dataset.manifest import import_pyarrow_alone
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.grading.result import print_result
from opb.runs.folder import OutputFolder
from opb.runs.opening import CURRENT, open_folder
from opb.runs.prediction_files import PredictionFolder
from opb.runs.run import Run
from opb.runs.summary import UNIT_TESTS
from opb.scorers.catalog import BUILT_IN, load_scorer
from opb.util.parallel import Workers


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="holds predictions/<page_id>.json, .md or .html")
    parser.add_argument("--dataset", help="a folder, hf://datasets/<repo> or a name (default: the run's own)")
    parser.add_argument("--manifest", help="another manifest than the dataset's default")
    parser.add_argument("--partial", action="store_true", help="grade although some pages have no output")
    parser.add_argument(
        "--scorer",
        action="append",
        help=f"one of {', '.join(BUILT_IN)}, or your module.function (default: the dataset's own)",
    )
    parser.add_argument("--options", metavar="JSON", help="the scorer's options, inline or in a file")
    parser.add_argument(
        "--box-scale",
        metavar="SCALE",
        help="what the boxes run up to, if the files do not say: 1000, 1654x2339, 2048px (the longer side of the "
        "image that the model saw), 200dpi, or page (a PDF's points, or an image's pixels). It is remembered",
    )
    parser.add_argument("--workers", type=int, help="processes (default: every core, when the work is large)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")


def run(args: argparse.Namespace) -> None:
    if args.workers is not None and args.workers < 1:
        raise OpbError("--workers must be 1 or more")
    if args.scorer is None:
        import_pyarrow_alone()
    folder = open_folder(args.run)
    if {*(args.scorer or ())} - {UNIT_TESTS} and args.run.name == CURRENT:
        folder = _kept_if_dvcs(folder)
    if args.box_scale:
        if not isinstance(folder, PredictionFolder):
            raise OpbError(f"--box-scale is for folders of predictions, and {args.run} is a run that opb made")
        folder.box_scale = args.box_scale
    dataset = folder.dataset(args.dataset, args.manifest)
    options = json_options(args.options)
    scorers = [load_scorer(target, options if target != UNIT_TESTS else None) for target in args.scorer or []]
    workers = Workers(args.workers, args.scheduler)
    summaries = ensure_graded(folder, dataset, scorers, partial=args.partial, workers=workers)
    for scorer in scorers:
        if not scorer.ranked_families and not summaries[scorer.name]["pages"]:
            raise OpbError(f"{scorer.target} found no page of {dataset.source} that it can score")
    print_result(folder.path, summaries)


def _kept_if_dvcs(folder: OutputFolder) -> OutputFolder:
    """In DVC's runs/current, another scorer's grades would outlast a checkout of other answers."""
    from opb.pipeline.current import is_dvcs  # slow to import
    from opb.pipeline.keeping import keep

    if not (isinstance(folder, Run) and folder.settings.answers and is_dvcs(folder.path)):
        return folder
    keep(folder, kept := folder.path.with_name(folder.name))
    return open_folder(kept)
