"""A run's outputs as scorers get them: for each page, its prediction or the reason why it has none."""

import copy
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import OUTPUTS, Row
from opb.errors import OpbError
from opb.runs.folder import Run
from opb.runs.predictions import Unusable, find_predictions, read_prediction
from opb.runs.records import Outcome

# Why a page failed as a whole. `not_scored` is in the format, but opb scores every page that has an answer.
CAUSES = ("system", "unusable", "no_answer", "not_scored")


class Page(msgspec.Struct):
    outputs: dict[str, Any] = {}
    cause: str | None = None
    why: str = ""
    outcome: Outcome | None = None


class Source(msgspec.Struct):
    """Where a page's answer lies. With neither a file nor a run, it has none."""

    row: Row
    file: Path | None = None
    recorded_in: Run | None = None

    def read(self) -> Page:
        outcome = self.recorded_in.outcome(self.row.page_id) if self.recorded_in else None
        if outcome and outcome.error:
            cause = "unusable" if outcome.error.cause in ("cut", "unusable") else "system"
            return Page({}, cause, f"the page failed ({outcome.error.cause}): {outcome.error.message}", outcome)
        if self.file is None:
            return Page({}, "no_answer", "the page has no answer")
        try:
            return Page(read_prediction(self.file), outcome=outcome)
        except Unusable as error:
            return Page({}, "unusable", str(error).replace(str(self.file), self.file.name), outcome)


def find_sources(run: Run, rows: Sequence[Row], page_hashes: Mapping[str, str], *, partial: bool) -> list[Source]:
    settings = run.settings()
    if settings is None:
        files = find_predictions(run.path.absolute(), rows)
        sources = [Source(row, files.get(row.page_id)) for row in rows]
        mend = "add the missing files"
    else:
        # An answer to a page that has since been replaced is no answer.
        same = {page_id for page_id, sha256 in page_hashes.items() if settings.pages[page_id] == sha256}
        sources = _recorded(Run(run.path.absolute()), rows, same)
        mend = f"finish it with `opb resume {run.path}`"
    missing = [source.row.page_id for source in sources if not (source.file or source.recorded_in)]
    if missing and not partial:
        raise OpbError(
            f"{run.path}: {len(missing)} of {len(rows)} pages have no answer, such as {missing[0]}; "
            f"{mend}, or grade it with --partial, which fails them"
        )
    return sources


def _recorded(run: Run, rows: Sequence[Row], page_ids: set[str]) -> list[Source]:
    records, predictions = (_names_in(run.path / folder) for folder in ("records", "predictions"))
    sources = []
    for row in rows:
        name = f"{row.page_id}.json"
        if row.page_id not in page_ids or name not in records:
            sources.append(Source(row))
        elif name in predictions:
            sources.append(Source(row, run.path / "predictions" / name, run))
        else:
            outcome = run.outcome(row.page_id)
            sources.append(Source(row, None, run if outcome and outcome.error else None))
    return sources


def _names_in(folder: Path) -> set[str]:
    return set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208 (a Path for each is slow)


def unsupported_outputs(run: Run, sources: Sequence[Source]) -> set[str]:
    """What the system cannot give at all. For a bare folder, that is an output which no file in it has."""
    if settings := run.settings():
        return set(OUTPUTS) - {*settings.outputs, *(["markdown"] if "html" in settings.outputs else [])}
    unseen = {output for source in sources for output in source.row.outputs}
    any_read = False
    for source in sources:
        if unseen and (outputs := source.read().outputs):
            unseen -= outputs.keys()
            any_read = True
    return unseen if any_read else set()


def without_rows(dataset: Dataset) -> Dataset:
    """For a worker process, which is sent its own rows and would spend its time unpickling everyone else's."""
    light = copy.copy(dataset)
    light.rows = []
    return light
