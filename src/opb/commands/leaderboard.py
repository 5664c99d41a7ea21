"""Rank runs: print the tables, and write them as Markdown, CSV and JSON with the HTML report."""

import argparse
import math
from pathlib import Path

from opb.analysis import tables
from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.commands import results
from opb.errors import OpbError
from opb.site.report import PICTURE_SECONDS, write_report
from opb.util.terminal import print_table, printable


def arguments(parser: argparse.ArgumentParser) -> None:
    results.field_flags(parser)
    parser.add_argument("--pull", action="store_true", help="pull the runs shared under results/, and rank those too")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write index.html and leaderboard.md, .csv, .json here")
    parser.add_argument("--quick", action="store_true", help=f"stop drawing page pictures after {PICTURE_SECONDS} s")
    results.resampling_flags(parser)


def run(args: argparse.Namespace) -> None:
    resampling = results.resampling(args)
    folders = results.folders_of(args.runs)
    if args.pull:
        from opb.pipeline.sharing import pull_shared  # it loads DVC

        folders = [*pull_shared(), *folders]
    cohort = grade_field(Field(folders, args.dataset, args.manifest))
    board = rank(cohort, resampling)
    print(printable(tables.title(board)))
    print("", *map(printable, board.statement), sep="\n")
    for caption, table in tables.tables(board):
        print(f"\n{caption}")
        print_table(table)
    print("", *tables.notes(board), sep="\n")
    results.print_advice(cohort.advice)
    if args.out:
        print("\nreport:", write_report(cohort, board, args.out, PICTURE_SECONDS if args.quick else math.inf))
    if not board.systems:
        raise OpbError("no run can be ranked")
