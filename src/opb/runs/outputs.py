"""A page's output as scorers get it, or the reason why it has none."""

import re
from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.files import read_text
from opb.dataset.manifest import Row
from opb.runs.predictions import FORMATS, MAX_BYTES, Unusable, read_prediction
from opb.runs.records import Outcome, read_json

# Why a page failed as a whole. `not_scored` is in the format, but opb scores every page that has an answer.
CAUSES = ("system", "unusable", "no_answer", "not_scored")
_MARKUP_OR_LETTER = re.compile(r"<[^<>]*+>|&nbsp;|!\[[^][]*+\]\([^()]*+\)|(?P<letter>[^\W_])")


class PageOutput(msgspec.Struct):
    outputs: dict[str, Any] = {}
    cause: str | None = None  # one of CAUSES, if the page failed
    why: str = ""
    outcome: Outcome | None = None  # in a run that opb made
    texts: list[str] = []  # instead of `outputs`, for a scorer that reads each repeat as it was written
    notes: list[str] = []  # what the user should hear of how it was read

    @property
    def is_empty(self) -> bool:
        """Whether the system answered, but without a letter or a digit of text."""
        text = self.texts[0] if self.texts else self.outputs.get("html")
        if self.cause or not isinstance(text, str):
            return not self.cause and not self.outputs.get("blocks")
        return not any(found["letter"] for found in _MARKUP_OR_LETTER.finditer(text))


class Source(msgspec.Struct):
    """Where a page's output lies. Its files and its record are named from `folder`."""

    row: Row
    folder: Path
    files: tuple[str, ...] = ()  # the prediction, then any repeats of it
    record: str | None = None
    content: str = ""  # the hashes of all of these; empty if the page has no answer
    box_frame: tuple[float, float] | None = None  # the page's size in the unit of its boxes, if the user gave that

    @property
    def file(self) -> Path | None:
        return self.folder / self.files[0] if self.files else None

    def read(self, *, as_written: bool = False) -> PageOutput:
        outcome = read_json(f"{self.folder}/{self.record}", Outcome) if self.record else None
        if outcome and outcome.error:
            cause = "unusable" if outcome.error.cause in ("cut", "unusable") else "system"
            return PageOutput({}, cause, f"the page failed ({outcome.error.cause}): {outcome.error.message}", outcome)
        if (file := self.file) is None:
            return PageOutput({}, "no_answer", "the page has no answer")
        try:
            if as_written:
                return PageOutput(outcome=outcome, texts=[_as_markdown(self.folder / name) for name in self.files])
            outputs = read_prediction(file, self.box_frame)
            return PageOutput(outputs, outcome=outcome, notes=outputs.pop("notes", []))
        except Unusable as error:
            return PageOutput({}, "unusable", str(error).replace(str(file), file.name), outcome)


def _as_markdown(file: Path) -> str:
    """The system's own Markdown, as it was written. A system that gives only HTML has that converted."""
    if FORMATS[file.suffix.lower()] == "markdown" and file.stat().st_size <= MAX_BYTES:
        return read_text(file, MAX_BYTES)
    outputs = read_prediction(file)
    if isinstance(markdown := outputs.get("markdown"), str):
        return markdown
    from opb.document.from_html import markdown_of  # it loads an HTML parser

    return markdown_of(html) if isinstance(html := outputs.get("html"), str) else ""
