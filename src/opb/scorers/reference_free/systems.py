"""The system judged among others: the readers that it is related to, and the runs beside it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from opb.errors import OpbError
from opb.runs.folder import Run, Settings, find_runs
from opb.runs.predictions import FORMATS, read_prediction
from opb.scorers import Case
from opb.scorers.reference_free.output import Output
from opb.scorers.reference_free.readers import Reader
from opb.util.hashing import file_sha256

# Systems that share a reader's models, and so its mistakes.
RELATIVES: dict[Reader, str] = {
    "rapidocr": r"rapid.?ocr|paddle|pp.?(ocr|structure)|docling",
    "tesseract": r"tesseract|liteparse.ocr|ocrmypdf",
}


def is_relative(case: Case, reader: Reader) -> bool:
    """By the system's name and the model that answered. A bare folder has only its own name."""
    outcome = case.run.outcome(case.row.page_id) if _settings(case.run) else None
    return bool(re.search(RELATIVES[reader], f"{_system(case.run)} {outcome and outcome.model}", re.IGNORECASE))


def peer_outputs(case: Case) -> Iterator[Output]:
    """This page's output from each other system beside the run. One that cannot be read is passed over."""
    page_id, page_hash = case.row.page_id, file_sha256(case.dataset.page_file(case.row))
    seen = {_system(case.run)}
    for run in find_runs(case.run.path.absolute().parent):
        with suppress(OpbError, OSError):
            files = (
                folder / f"{page_id}{suffix}" for folder in (run.path / "predictions", run.path) for suffix in FORMATS
            )
            file = next(filter(Path.is_file, files), None)
            if file is None or _system(run) in seen or run.path.samefile(case.run.path):
                continue
            settings = _settings(run)
            if (settings is None or settings.pages.get(page_id) == page_hash) and (outputs := read_prediction(file)):
                seen.add(_system(run))
                yield Output(outputs)


def _system(run: Run) -> str:
    settings = _settings(run)
    return settings.system if settings else run.path.resolve().name


def _settings(run: Run) -> Settings | None:
    file = run.path / "settings.json"
    return _settings_as_of(run, file.stat().st_mtime_ns) if file.is_file() else None


@lru_cache(maxsize=64)
def _settings_as_of(run: Run, _modified: int) -> Settings | None:
    """Settings list every page, so reading them for each page would take quadratic time."""
    return run.settings()
