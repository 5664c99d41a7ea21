"""The store of raw replies: one file for each request, outside anything that DVC or git may delete.

<store>/ab/<key>.json    an `Entry`
<store>/failed/<key>     marks an entry that has ever failed or been replaced, to find those without reading all
<store>/unfinished/<id>/ a store like this one, for a run that asks again
"""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock

from opb.errors import OpbError
from opb.runs.records import STORE_FORMAT, Entry, Record, read_json
from opb.util import paths
from opb.util.files import read_file, write_atomic

MIN_FREE_BYTES = 20_000_000


class _Header(msgspec.Struct):
    format: int


class Store:
    def __init__(self, folder: Path | None = None, code: str | None = None) -> None:
        """With `code`, what other source of a user's own parser answered counts as no entry."""
        self.folder = folder or paths.store_dir()
        self._code = code

    def get(self, key: str) -> Entry:
        """The entry, or an empty one. A damaged file is named and set aside, and counts as no entry."""
        file = self._file(key)
        try:
            content = read_file(file)
            if msgspec.json.decode(content, type=_Header).format > STORE_FORMAT:
                raise OpbError(f"{file}: written by a later opb: upgrade opb")
            entry = msgspec.json.decode(content, type=Entry)
            if entry.key != key or (entry.settled and not entry.attempts):
                raise ValueError("it is not this request's entry")
            return entry if self._code is None or entry.code in (None, self._code) else Entry(key)
        except FileNotFoundError:
            return Entry(key)
        except (msgspec.DecodeError, ValueError) as error:
            aside = Path(file).replace(self._file(key, "damaged"))
            print(f"opb: {file}: damaged answer ({error}), set aside as {aside.name}", file=sys.stderr)
            return Entry(key)

    def get_all(self, keys: dict[str, str]) -> dict[str, Entry]:
        """A page's entries, by request."""
        return {request: self.get(key) for request, key in keys.items()}

    def put(self, entry: Entry, *, durable: bool = False) -> None:
        try:
            write_atomic(self._file(entry.key), msgspec.json.encode(entry), durable=durable)
            if entry.retries or (entry.settled and entry.failure):
                write_atomic(self.folder / "failed" / entry.key, b"")
        except OSError as error:
            raise OpbError(f"{error.filename}: cannot store an answer: {error.strerror}") from error

    def adopt(self, run: Path, page_ids: Iterable[str]) -> None:
        """Take in the entries of a run's records, unless the store's own are as good. Damaged records are passed by."""
        for page_id in page_ids:
            try:
                record = read_json(run / "records" / f"{page_id}.json", Record)
            except OpbError:
                continue
            for entry in record.requests.values() if record else ():
                with self.lock(entry.key):
                    own = self.get(entry.key)
                    is_later = own.job is None and len(entry.attempts) > len(own.attempts)
                    is_withdrawn = own.replaced and own.drawn_whole and not entry.drawn_whole
                    takes_over = entry.replaced and entry.answered and entry.drawn_whole and not own.drawn_whole
                    if takes_over or (not own.answered and not is_withdrawn and (entry.answered or is_later)):
                        self.put(entry)

    def withdraw(self, entry: Entry) -> None:
        """Set an answer aside, so that its request is asked again. No run that has it brings it back."""
        write_atomic(self._file(entry.key, "withdrawn"), msgspec.json.encode(entry), durable=True)
        self.put(Entry(entry.key, retries=entry.retries + 1, replaced=True, drawn_whole=True))

    def remove(self, key: str) -> bool:
        """With any answer that was withdrawn. Returns whether there was an entry."""
        was_there = Path(self._file(key)).exists()
        for suffix in ("json", "withdrawn"):
            Path(self._file(key, suffix)).unlink(missing_ok=True)
        return was_there

    def replace_from(self, newer: "Store", keys: Iterable[str]) -> None:
        for entry in map(newer.get, keys):
            with self.lock(entry.key):
                old = self.get(entry.key)
                if entry.settled and entry.attempts != old.attempts:
                    differs = old.answered and old.attempts[-1].reply != entry.attempts[-1].reply
                    entry.retries, entry.replaced = old.retries + old.settled, old.replaced or differs
                    self.put(entry, durable=entry.attempts[-1].cpu_seconds is None)

    def lock(self, key: str) -> BaseFileLock:
        """Held while a request is asked, so that two runs never both buy it. It ends with its process."""
        return FileLock(self._file(key, "lock"))

    def ever_failed(self) -> set[str]:
        return {marker.name for marker in (self.folder / "failed").glob("*")}

    def check_room(self) -> None:
        """Refuse to buy what could not be kept."""
        if shutil.disk_usage(self.folder).free < MIN_FREE_BYTES:
            raise OpbError(f"{self.folder}: the disk is full; make room, or move the store and set OPB_STORE")

    def _file(self, key: str, suffix: str = "json") -> str:
        return f"{self.folder}/{key[:2]}/{key}.{suffix}"
