"""One scorer's folder in a run.

summary.json         the `Summary`
scores.jsonl         a line for each page that has a score
details/<id>.jsonl   a line for each test, if the scorer gives verdicts
verdicts.parquet     all of those lines in one file, for slicing
inputs.json          what each page's grade was made from, so that an unchanged page is not graded again
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from opb.errors import OpbError
from opb.runs.outputs import PageOutput
from opb.runs.records import Outcome
from opb.util.files import link_or_copy, read_file

SUMMARY, SCORES, DETAILS, VERDICTS, INPUTS = (
    "summary.json",
    "scores.jsonl",
    "details",
    "verdicts.parquet",
    "inputs.json",
)


class GradedPage(msgspec.Struct, omit_defaults=True):
    inputs: str  # the hash of its output, its manifest row, and what else the scorer reads
    question: str  # the hash of the page and its tests: its part of the benchmark version
    gives: tuple[str, ...] = ()  # the outputs that it has
    cause: str | None = None  # why it failed as a whole
    outcome: Outcome | None = None
    lines: int | None = None  # how many its file of details has, if it has one
    is_empty: bool = False
    notes: list[str] = []


class Inputs(msgspec.Struct):
    """`inputs.json`."""

    rules: str = ""  # the hash of the scorer's code and options
    unsupported: tuple[str, ...] = ()
    pages: dict[str, GradedPage] = {}  # in the order of the verdicts
    verdicts: str | None = None  # the hash of verdicts.parquet
    totals: dict[str, Any] | None = None  # of those verdicts, if they can be revised


def graded_page(inputs: str, question: str, page: PageOutput, lines: int | None) -> GradedPage:
    gives = tuple(sorted(page.outputs))
    return GradedPage(inputs, question, gives, page.cause, page.outcome, lines, page.is_empty, page.notes)


def read_inputs(folder: Path) -> Inputs:
    """Empty if it is missing or damaged, which only means that every page is graded again."""
    try:
        return msgspec.json.decode((folder / INPUTS).read_bytes(), type=Inputs)
    except (OSError, msgspec.DecodeError):
        return Inputs()


def read_scores(folder: Path) -> dict[str, dict[str, Any]]:
    """Each page's line of `scores.jsonl`."""
    try:
        return {line["id"]: line for line in msgspec.json.Decoder(dict).decode_lines((folder / SCORES).read_bytes())}
    except (OSError, KeyError, msgspec.DecodeError) as error:
        raise OpbError(f"{folder / SCORES}: missing or damaged: delete {folder} and grade again") from error


def details_file(folder: Path, page_id: str) -> str:
    """This runs for every page of every run, so it makes no `Path`."""
    return f"{folder}/{DETAILS}/{page_id}.jsonl"


def read_details(folder: Path, page_id: str) -> bytes:
    return read_file(details_file(folder, page_id))


def copy_details(source: Path, target: Path, page_ids: Iterable[str]) -> None:
    for page_id in page_ids:
        link_or_copy(details_file(source, page_id), details_file(target, page_id))
