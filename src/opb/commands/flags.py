"""Flags that several commands share."""

import argparse
import json
from pathlib import Path
from typing import Any

from opb.errors import OpbError


def dataset_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dataset",
        required=True,
        help="a folder, hf://datasets/<repo>[@revision], or a name such as sample, omni, olmocr",
    )
    parser.add_argument("--manifest", help="one of the dataset's manifests, or the path of one elsewhere")


def spending_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="an override; repeatable")
    parser.add_argument("-y", "--yes", action="store_true", help="agree to an estimate that is over budget_usd")


def json_options(given: str | None) -> dict[str, Any]:
    """The value of `--options`: a JSON object, inline or in a file."""
    try:
        options = json.loads(given or "{}") if not given or "{" in given else json.loads(Path(given).read_bytes())
    except ValueError as error:
        raise OpbError(f"--options: not JSON: {error}") from None
    if not isinstance(options, dict):
        raise OpbError('--options: expected an object, such as {"dpi": 300}')
    return options
