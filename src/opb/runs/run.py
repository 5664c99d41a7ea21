"""A run that opb made.

config.yaml  settings.json  server.json
records/<id>.json  predictions/<id>.json
<scorer>/  report/
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.folder import RUN_FORMAT, Origin, OutputFolder, refuse_later_format
from opb.runs.outputs import Source
from opb.runs.records import Outcome, read_json
from opb.util.files import composed
from opb.util.hashing import digest, hashes_in, names_in


class Settings(msgspec.Struct):
    """`settings.json`: what a run asked, of whom."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[\w+-][\w.+-]*\Z")]  # <system>-<hash>; it names a folder
    system: str
    about: dict[str, Any]
    outputs: list[str]  # those that the system can give
    dataset: Origin
    pages: dict[str, str]  # each page's id, and the hash of the file that the system saw
    identities: dict[str, str]  # for each request, the hash of all else that decides its replies
    answers: str | None = None  # the hash of all records and predictions, once there is one for every page
    format: int = RUN_FORMAT


class Run(OutputFolder):
    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self.settings = path, settings
        self.name, self.system, self.about = settings.name, settings.system, settings.about
        self.gives = frozenset([*settings.outputs, *(["markdown"] if "html" in settings.outputs else [])])
        self.how_to_finish = f"finish it with `opb resume {path}`"

    def rows(self, dataset: Dataset) -> list[Row]:
        rows = [row for row in dataset.rows if row.page_id in self.settings.pages]
        if not rows:
            raise OpbError(f"{self.path}: none of its pages is in {dataset.source}")
        return rows

    def sources(self, dataset: Dataset | None, rows: Sequence[Row]) -> list[Source]:
        folder, (records, predictions) = self.path.absolute(), self._hashes
        page_hashes = dataset.page_hashes(rows) if dataset else self.settings.pages
        sources = []
        for row in rows:
            name = self._file_names.get(row.page_id) or f"{row.page_id}.json"
            # An answer to a page that has since been replaced is no answer.
            is_answered = name in records and self.settings.pages[row.page_id] == page_hashes[row.page_id]
            if is_answered and name in predictions:
                content = records[name] + predictions[name]
                sources.append(Source(row, folder, (f"predictions/{name}",), f"records/{name}", content))
            elif is_answered and (outcome := self.outcome(row.page_id)) and outcome.error:
                sources.append(Source(row, folder, (), f"records/{name}", records[name]))
            else:
                sources.append(Source(row, folder))
        return sources

    def content_hash(self, dataset: Dataset) -> str:
        return digest(msgspec.json.encode([self._hashes, self.settings, dataset.page_hashes(self.rows(dataset))]))

    def stated_origin(self) -> Origin:
        return self.settings.dataset

    def origin(self, dataset: Dataset) -> Origin:
        """Its own dataset is named as the run names it, which holds on every machine."""
        with suppress(OpbError):
            if self.locate_dataset().key == (dataset.source, dataset.manifest):
                return self.settings.dataset
        return super().origin(dataset)

    def outcome(self, page_id: str) -> Outcome | None:
        name = None if page_id.isascii() else self._file_names.get(page_id)
        return read_json(self.path / "records" / (name or f"{page_id}.json"), Outcome)

    @cached_property
    def _hashes(self) -> list[dict[str, str]]:
        return [hashes_in(folder, names_in(folder)) for folder in (self.path / "records", self.path / "predictions")]

    @cached_property
    def _file_names(self) -> dict[str, str]:
        """For the pages whose files were respelt on the way here, as an archive made on macOS does to accents."""
        on_disk = {composed(name): name for name in self._hashes[0] if not name.isascii()}
        wanted = {page_id: composed(f"{page_id}.json") for page_id in self.settings.pages} if on_disk else {}
        return {page_id: on_disk[name] for page_id, name in wanted.items() if name in on_disk}


def load_run(path: Path) -> Run | None:
    """None if opb did not make this folder, which may be another tool's run with a settings.json of its own."""
    file = path / "settings.json"
    stored = read_json(file, dict) or {}
    if "format" not in stored:
        return None
    refuse_later_format(stored, file)
    try:
        return Run(path, msgspec.convert(stored, Settings))
    except msgspec.ValidationError as error:
        raise OpbError(f"{file}: damaged: {error}") from None
