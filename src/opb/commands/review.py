"""Serve the report on loopback, with editing of the dataset's tests."""

import argparse
from contextlib import suppress
from pathlib import Path

from opb.analysis.field import Field, grade_field
from opb.commands import results
from opb.errors import OpbError
from opb.site.review.server import ReviewServer
from opb.site.review.session import Review
from opb.util.terminal import printable


def arguments(parser: argparse.ArgumentParser) -> None:
    results.field_flags(parser)
    parser.add_argument("--copy", type=Path, metavar="DIR", help="edit a copy of the dataset, made here if need be")
    parser.add_argument("--port", type=int, default=0, help="to listen on, at 127.0.0.1 (default: any free one)")
    results.resampling_flags(parser)


def run(args: argparse.Namespace) -> None:
    resampling = results.resampling(args)
    cohort = grade_field(Field(args.runs, args.dataset, args.manifest))
    results.print_advice(cohort.advice)
    if not cohort.runs:
        raise OpbError("no run can be ranked")
    review = Review(cohort, resampling, args.copy)
    with ReviewServer(review, args.port) as server:
        print(printable(f"Saves go to the gold files in {review.dataset.source}"))
        print(f"Open {server.url}#view=review\nPress Ctrl-C to stop.", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
        server.lock.acquire()  # a save that is under way ends first
    print(f"\nEdits saved: {len(review.saved):,}.")
    if args.copy:
        print(printable(f"To rank on them, run each system with dataset=folder dataset.path={args.copy}"))
    elif review.saved:
        print("`opb leaderboard` grades the changed pages again.")
