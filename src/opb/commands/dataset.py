"""`opb dataset build SOURCE_DIR OUT`: make a dataset from your own documents."""

import argparse
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from opb.pick.building import Recipe, build_dataset
from opb.util.terminal import printable


def arguments(parser: argparse.ArgumentParser) -> None:
    summary = "split documents into pages, and derive tests from what is certain about each"
    build = parser.add_subparsers(metavar="ACTION", required=True).add_parser(
        "build", help=summary, description=summary
    )
    build.add_argument("source", type=Path, metavar="SOURCE_DIR", help="a folder of PDFs and images")
    build.add_argument("out", type=Path, metavar="OUT", help="the dataset's folder; building again keeps your edits")
    build.add_argument("--pages", type=int, metavar="N", help="take at most so many (default: all)")
    evidence_flags(build)


def evidence_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scans", action="store_true", help="add a scanned twin of each digital page, to test OCR")
    parser.add_argument("--teacher", metavar="SYSTEM", help="derive more tests from this strong parser's output")
    parser.add_argument("--languages", default="eng", metavar="LIST", help="Tesseract's, as in eng+deu (default: eng)")
    parser.add_argument("--no-ocr", action="store_true", help="test scans by their ink alone, which is much quicker")
    parser.add_argument("--budget", type=float, metavar="USD", help="for all paid parsers together (default: 1)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting such as timeout=60, or one system's option such as tesseract.psm=1; repeatable",
    )


def recipe(args: argparse.Namespace) -> Recipe:
    return Recipe(
        pages=args.pages, scans=args.scans, teacher=args.teacher, ocr=not args.no_ocr, languages=args.languages
    )


def run(args: argparse.Namespace) -> None:
    if args.teacher:
        from opb.pick.parsers import Parsers  # loads the pipeline, which a plain build does not need
        from opb.pick.teaching import teach

        parsers = Parsers([args.teacher], args.set, args.budget, args.languages)
        untaught = build_dataset(args.source, args.out, replace(recipe(args), layout=False))  # boxes may cost extra
        built = teach(args.source, args.out, recipe(args), untaught, parsers)
    else:
        built = build_dataset(args.source, args.out, recipe(args))
    for note in built.notes:
        print(f"opb: {printable(note)}", file=sys.stderr)
    print(f"{args.out}: pages {len(built.rows):,}, documents {len({row.document for row in built.rows}):,}")
    for count, basis in built.evidence():
        print(f"  pages that rest on {basis}: {count:,}")
    if untested := built.counts["untested"]:
        print(f"  pages without tests, since no writing was found on them: {untested:,}")
    for derivation, count in built.tests.most_common():
        print(f"  tests from {derivation}: {count:,}")
    if edited := built.counts["edited"]:
        print(f"  tests that you edited or added, kept: {edited:,}")
    print(f"Next: opb run dataset=folder {shlex.quote(f'dataset.path={args.out}')}")
