"""The scores that Datalab published for its dataset. They are shown in a table of their own, never among opb's."""

import csv
from pathlib import Path

import msgspec

from opb.runs.summary import Summary

SOURCE = "hf://datasets/datalab-to/omni_parse_bench@"
CREDIT = (
    "Published by Datalab for omni-parse-bench v1.1 (release 1.14.0, December 2026), on all of its pages. "
    "opb did not measure these"
)


class PublishedScore(msgspec.Struct):
    """Scores are in points out of 100."""

    parser: str
    weights: str | None
    headline: float | None
    text_tables: float | None
    text: float | None
    tables: float | None
    layout: float | None
    usd_per_1000_pages: float | None
    made_tests: bool = msgspec.field(name="starred")


class Published(msgspec.Struct):
    credit: str
    scores: list[PublishedScore]


def is_published_dataset(summary: Summary) -> bool:
    return bool(summary["dataset"]["source"].startswith(SOURCE))


def published_for(summary: Summary) -> Published | None:
    if summary["dataset"]["name"] != "omni" or not is_published_dataset(summary):  # another name is another revision
        return None
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        rows = [{column: cell or None for column, cell in row.items()} for row in csv.DictReader(file)]
    return Published(CREDIT, msgspec.convert(rows, list[PublishedScore], strict=False))
