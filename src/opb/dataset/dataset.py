"""An opened dataset: its rows, and each row's page, tests and transcripts."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from opb.dataset import pins
from opb.dataset.files import Folder, read_text
from opb.dataset.manifest import Row, name_key
from opb.errors import OpbError

if TYPE_CHECKING:
    from opb.unit_tests.gold import Test

MAX_GOLD_BYTES = 50_000_000
MAX_TRANSCRIPT_BYTES = 2_000_000
TRANSCRIPT, LINES = ".txt", ".lines.txt"


class Dataset:
    def __init__(self, files: Folder, manifest: str | None, rows: list[Row]) -> None:
        self.files = files
        self.name = files.name
        self.source = files.source  # with `manifest`, reopens exactly this dataset
        self.revision = files.revision
        self.manifest = manifest
        self.rows = rows
        self.left_out: set[str] = set()  # a line for each test that reading the gold has skipped so far
        self._known_hashes: dict[str, str] = {}

    def download(self, rows: Sequence[Row], pages: bool = True) -> None:
        if self.files.revision:  # a folder's files are all here already
            self.files.download(self._file_names(rows) if pages else self._gold_names(rows))

    def tests(self, row: Row) -> "list[Test]":
        return self.parse(row, self.gold(row))

    def gold(self, row: Row) -> Any:
        """What the row's gold file holds, unchecked."""
        path = self.files.fetch(row.gt_path)
        try:
            return msgspec.json.decode(read_text(path, MAX_GOLD_BYTES))
        except (msgspec.DecodeError, RecursionError) as error:
            raise OpbError(f"{path}: not JSON: {error}") from error

    def parse(self, row: Row, gold: Any) -> "list[Test]":
        from opb.unit_tests.gold import parse_tests

        try:
            return parse_tests(row.page_id, gold)
        except OpbError as error:
            raise OpbError(f"{self.files.path(row.gt_path)}: {error}") from error

    def page_file(self, row: Row) -> Path:
        return self.files.fetch(row.doc_path)

    def transcript(self, row: Row) -> str | None:
        return self._read_transcript(row, TRANSCRIPT)

    def expected_lines(self, row: Row) -> list[str] | None:
        text = self._read_transcript(row, LINES)
        return None if text is None else [line.strip() for line in text.split("\n") if line.strip()]

    def output_names(self, row: Row) -> list[str]:
        """The names, less their suffix, that a user's prediction for this page may have."""
        return [row.page_id]

    def page_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        if broken := self.broken_pins(rows):
            raise OpbError("\n".join(broken))
        return self._hashes({row.page_id: row.doc_path for row in rows})

    def version_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        """What stands for each page in the benchmark version. A benchmark that is graded without pages overrides it."""
        return self.page_hashes(rows)

    def gold_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        """By page id, a hash that changes with the page's gold, which it does not parse."""
        return self._hashes({row.page_id: row.gt_path for row in rows})

    def transcript_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        hashes = {row.page_id: "" for row in rows}
        for kind in (TRANSCRIPT, LINES) if self._transcripts else ():
            names = {row.page_id: name for row in rows if (name := self._transcript_name(row, kind))}
            for page_id, sha256 in self._hashes(names).items():
                hashes[page_id] += kind + sha256
        return hashes

    def pin(self) -> Path:
        return pins.write(self.files, self._file_names(self.rows) + self._own_manifest())

    def broken_pins(self, rows: Sequence[Row]) -> list[str]:
        if not self._is_pinned:
            return []
        transcripts = (f"transcripts/{row.page_id}{kind}" for row in rows for kind in (TRANSCRIPT, LINES))
        return pins.problems(self.files, self._file_names(rows), chain(self._own_manifest(), transcripts))

    def _hashes(self, names: dict[str, str]) -> dict[str, str]:
        """Each file is hashed once, however many runs and scorers ask. To see later edits, open the dataset again."""
        if new := list(set(names.values()) - self._known_hashes.keys()):
            new.sort()
            self._known_hashes.update(zip(new, self.files.hashes(new), strict=True))
        return {page_id: self._known_hashes[name] for page_id, name in names.items()}

    def _own_manifest(self) -> list[str]:
        return [self.manifest] if self.manifest and not Path(self.manifest).is_absolute() else []

    def _file_names(self, rows: Sequence[Row]) -> list[str]:
        return list(dict.fromkeys([*self._gold_names(rows), *(row.doc_path for row in rows)]))

    def _gold_names(self, rows: Sequence[Row]) -> list[str]:
        names = [row.gt_path for row in rows]
        names += filter(None, (self._transcript_name(row, kind) for row in rows for kind in (TRANSCRIPT, LINES)))
        return list(dict.fromkeys(names))

    def _read_transcript(self, row: Row, kind: str) -> str | None:
        name = self._transcript_name(row, kind)
        return read_text(self.files.fetch(name), MAX_TRANSCRIPT_BYTES) if name else None

    def _transcript_name(self, row: Row, kind: str) -> str | None:
        return self._transcripts.get(name_key(f"transcripts/{row.page_id}{kind}"))

    @cached_property
    def _is_pinned(self) -> bool:
        return pins.FILE in self.files.names_in()

    @cached_property
    def _transcripts(self) -> dict[str, str]:
        return {name_key(name): name for name in self.files.names_in("transcripts")}
