"""`opb pick FOLDER`: build a dataset from the folder, run parsers on it, and say which to use."""

import argparse
import shutil
import textwrap
from pathlib import Path

from opb.commands.dataset import evidence_flags, recipe
from opb.errors import OpbError
from opb.pick.trial import FIRST_SAMPLE, pick
from opb.util.terminal import print_table, printable


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="your PDFs and images, at any depth")
    for flag, summary in [
        ("--systems", "try only these (default: every free parser that is installed)"),
        ("--also", "try these too; `opb systems` lists them"),
    ]:
        parser.add_argument(flag, nargs="+", action="extend", default=[], metavar="NAME", help=summary)
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--pages", type=int, default=FIRST_SAMPLE, metavar="N", help="take at most so many (default: %(default)s)"
    )
    size.add_argument("--all", action="store_const", const=None, dest="pages", help="take every page")
    evidence_flags(parser)
    parser.add_argument("--layout", action="store_true", help="test boxes even if they take a second paid request")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for the dataset, runs and report (default: FOLDER-pick)"
    )


def run(args: argparse.Namespace) -> None:
    systems, also = (
        [name for given in names for name in given.split(",") if name] for names in (args.systems, args.also)
    )
    result = pick(
        args.folder,
        args.out,
        recipe(args),
        systems=systems,
        also=also,
        settings=args.set,
        budget_usd=args.budget,
        layout=args.layout,
    )
    print()
    print_table(result.table)
    width = min(shutil.get_terminal_size((100, 0)).columns, 100)
    for sentence in result.sentences:
        print(f"\n{textwrap.fill(printable(sentence), width, break_on_hyphens=False, break_long_words=False)}")
    print("\nreport:", result.report)
    if unfinished := [name for name in result.stopped if name in (*systems, *also, args.teacher)]:
        raise OpbError(f"{', '.join(unfinished)} did not finish; run the same command again to go on")
