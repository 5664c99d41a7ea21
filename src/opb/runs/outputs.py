"""A page's output as scorers get it, or the reason why it has none."""

from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.files import read_text
from opb.dataset.manifest import Row
from opb.runs.predictions import FORMATS, MAX_BYTES, Unusable, read_prediction
from opb.runs.records import Outcome, read_json

# Why a page failed as a whole. `not_scored` is in the format, but opb scores every page that has an answer.
CAUSES = ("system", "unusable", "no_answer", "not_scored")


class PageOutput(msgspec.Struct):
    outputs: dict[str, Any] = {}
    cause: str | None = None  # one of CAUSES, if the page failed
    why: str = ""
    outcome: Outcome | None = None  # in a run that opb made
    texts: list[str] = []  # instead of `outputs`, for a scorer that reads each repeat as it was written


class Source(msgspec.Struct):
    """Where a page's output lies. Its files and its record are named from `folder`."""

    row: Row
    folder: Path
    files: tuple[str, ...] = ()  # the prediction, then any repeats of it
    record: str | None = None
    content: str = ""  # the hashes of all of these; empty if the page has no answer

    @property
    def file(self) -> Path | None:
        return self.folder / self.files[0] if self.files else None

    def read(self, *, as_written: bool = False) -> PageOutput:
        outcome = read_json(self.folder / self.record, Outcome) if self.record else None
        if outcome and outcome.error:
            cause = "unusable" if outcome.error.cause in ("cut", "unusable") else "system"
            return PageOutput({}, cause, f"the page failed ({outcome.error.cause}): {outcome.error.message}", outcome)
        if (file := self.file) is None:
            return PageOutput({}, "no_answer", "the page has no answer")
        try:
            if as_written:
                return PageOutput(outcome=outcome, texts=[_as_written(self.folder / name) for name in self.files])
            return PageOutput(read_prediction(file), outcome=outcome)
        except Unusable as error:
            return PageOutput({}, "unusable", str(error).replace(str(file), file.name), outcome)


def _as_written(file: Path) -> str:
    """The system's own Markdown, else its HTML."""
    if FORMATS[file.suffix.lower()] != "json" and file.stat().st_size <= MAX_BYTES:
        return read_text(file, MAX_BYTES)
    outputs = read_prediction(file)
    return next((text for name in ("markdown", "html") if isinstance(text := outputs.get(name), str)), "")
