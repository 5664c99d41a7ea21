"""`opb dataset build SOURCE_DIR OUT`: make a dataset from your own documents."""

import argparse
import shlex
import sys
from pathlib import Path


def arguments(parser: argparse.ArgumentParser) -> None:
    summary = "split documents into pages, and derive tests from text layers and from answers kept beside them"
    build = parser.add_subparsers(metavar="ACTION", required=True).add_parser(
        "build", help=summary, description=summary
    )
    build.add_argument("source", type=Path, metavar="SOURCE_DIR", help="a folder of PDFs and images")
    build.add_argument("out", type=Path, metavar="OUT", help="the dataset's folder; building again keeps your edits")


def run(args: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from opb.builder.builder import build

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Building")
        built = build(args.source, args.out, lambda done, total: bar.update(task, completed=done, total=total))
    for note in built.notes:
        print(f"opb: {note}", file=sys.stderr)
    print(f"{args.out}: pages {len(built.rows):,}, documents {len({row.document for row in built.rows}):,}")
    for derivation, count in built.tests.most_common():
        print(f"  tests from {derivation}: {count:,}")
    if edited := built.counts["edited"]:
        print(f"  tests that you edited or added, kept: {edited:,}")
    if untested := built.counts["untested"]:
        print(f"  pages without tests, left to the reference_free scorer: {untested:,}")
    print(f"Next: opb run dataset=folder {shlex.quote(f'dataset.path={args.out}')}")
