"""Score one page's outputs against its gold file, and print a verdict for each test as JSON."""

import argparse
import json
import sys
from pathlib import Path
from typing import NoReturn

import msgspec

from opb.document.outputs import UNKNOWN_SCALE
from opb.errors import OpbError
from opb.runs.predictions import box_frame, read_prediction
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pred", type=Path, required=True, help="the page's prediction file")
    parser.add_argument("--gold", type=Path, required=True, help="the page's gold file")
    parser.add_argument(
        "--box-scale", metavar="SCALE", help="what the boxes run up to, if the file does not say: 1000, or 1654x2339"
    )


def run(args: argparse.Namespace) -> None:
    outputs = read_prediction(args.pred, box_frame(args.box_scale, _no_page) if args.box_scale else None)
    for note in outputs.get("notes", []):
        print(f"note: {note}", file=sys.stderr)
    verdicts = score(outputs, read_tests(args.gold), ["blocks"] if UNKNOWN_SCALE in outputs.get("notes", []) else [])
    print(json.dumps(msgspec.to_builtins(verdicts), indent=2))


def _no_page() -> NoReturn:
    raise OpbError("`opb score` does not see the page, so give --box-scale as numbers, such as 1000 or 1654x2339")
