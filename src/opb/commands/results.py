"""What the commands that read results share: their flags, and parts of their tables."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from opb.analysis.bootstrap import DEFAULT, THIN, Estimate, Resampling
from opb.analysis.results import SECTIONS
from opb.util.terminal import printable

RUN_HELP = "a run, a folder of predictions, a git revision or an experiment's name"
EVIDENCE = ["tests", "pages", "documents", ""]
THIN_NOTE = f"thin: under {THIN} effective documents, so even the interval is rough."


def folders_of(names: Sequence[str], *, one_each: bool = False) -> list[Path]:
    """Each `RUN` as a folder."""
    if all(Path(name).is_dir() for name in names):
        return list(map(Path, names))
    from opb.pipeline.revisions import run_folders  # it loads what reads git and DVC

    return run_folders(names, one_each=one_each)


def field_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"{RUN_HELP} (default: all of runs/)")
    dataset_flags(parser)


def dataset_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dataset", help="for folders of predictions, and for runs whose own dataset has moved")
    parser.add_argument("--manifest", help="another manifest than that dataset's default")


def resampling_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--resamples", type=int, default=DEFAULT.resamples, help="of documents (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=DEFAULT.seed, help="of the resamples (default: %(default)s)")
    parser.add_argument("--level", type=float, default=DEFAULT.level, help="of the intervals (default: %(default)s)")


def slice_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--slice",
        nargs="+",
        action="extend",
        default=[],
        help="only these slices: a tag, suite, test type, derivation, not_english, or a mix such as table+handwriting",
    )
    parser.add_argument("--outputs", nargs="+", choices=["html", "blocks", "markdown"], help="only the tests of these")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    resampling_flags(parser)


def resampling(args: argparse.Namespace) -> Resampling:
    return Resampling(args.resamples, args.seed, args.level)


def named_results(result: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The slices asked for, else every score, under the names that `--slice` takes."""
    if result["slices"]:
        yield from result["slices"].items()
        return
    yield from [("headline", result["headline"]), ("text + tables", result["text_tables"])]
    for kind, section in SECTIONS.items():
        yield from ((f"{kind}:{name}", found) for name, found in result[section].items())


def evidence(found: Estimate) -> list[str]:
    return [f"{found.tests:,}", f"{found.pages:,}", f"{found.documents:,}", "thin" if found.thin else ""]


def print_advice(advice: Sequence[str]) -> None:
    if advice:
        print("\nNot ranked", *(f"  {printable(line)}" for line in advice), sep="\n")
