"""Which stored answers may a run use?

opb cannot see all that decides the answers of a user's own parser, so a new run asks it again unless that may cost
money. Answers that are asked again go to a store of their own, from which an unfinished run resumes. They replace the
old ones when the run has them all.
"""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from opb.errors import OpbError
from opb.inference.store import Store
from opb.inference.watch import Watch
from opb.systems import secrets
from opb.systems.contract import System
from opb.util import paths

SNAPSHOT = "parser.json"


class Reuse:
    def __init__(
        self, system: System, keys: Collection[str], ask_again: bool | None, run_id: str, ignored: Sequence[Path] = ()
    ) -> None:
        """Runs with one `run_id` resume each other. The `ignored` folders are no part of the parser."""
        self.system, self._keys, self._ask_again = system, keys, ask_again
        self.watch = Watch(system, ignored) if system.is_own() else None
        self._unfinished = paths.store_dir() / "unfinished" / run_id

    @cached_property
    def is_free(self) -> bool:
        """A parser that reads a vendor's key may well pay that vendor."""
        has_key = self.watch and self.system.runs_on == "local" and self._vendor_keys()
        return self.system.is_free() and not has_key

    @cached_property
    def asks_again(self) -> bool:
        if self._ask_again is not None:
            return self._ask_again
        if not self.is_free:
            return False
        return self.system.is_own() or (self.system.runs_on == "server" and self._is_unverified())

    @cached_property
    def store(self) -> Store:
        code = self.watch.code if self.watch and self.is_free else None
        return Store(self._unfinished if self.asks_again else None, code)

    @contextmanager
    def opened(self, *, resuming: bool = False) -> Iterator[Store]:
        """The store to use, without answers that a changed parser gave."""
        if not self.asks_again:
            self._refuse_doubtful_answers()
            yield self.store
            return
        with FileLock(self._unfinished.with_suffix(".lock")):
            watch = self.watch or Watch(self.system)
            watch.add_setting(self._served())
            if not watch.matches(self._unfinished / SNAPSHOT) or (self._ask_again and self.is_free and not resuming):
                self.start_over()
            watch.save(self._unfinished / SNAPSHOT)
            yield self.store

    def start_over(self) -> None:
        for folder in self._unfinished.glob("*/"):
            if folder.is_dir():
                shutil.rmtree(folder)

    def finish(self) -> None:
        """Every page has its answer, so the next run is a new one."""
        if self.asks_again:
            Store().replace_from(self.store, self._keys)
            self.discard()

    def discard(self) -> None:
        shutil.rmtree(self._unfinished, ignore_errors=True)
        self._unfinished.with_suffix(".lock").unlink(missing_ok=True)

    def _vendor_keys(self) -> list[str]:
        assert self.watch
        return [*self.system.keys(), *sorted(self.watch.own.variables & secrets.HOMES.keys())]

    def _refuse_doubtful_answers(self) -> None:
        """Old answers may be wrong and new ones cost money, so only the user can choose."""
        if self._ask_again is not None or not self.watch:
            return
        answers = (entry for entry in map(self.store.get, self._keys) if entry.answered)
        if any(entry.code not in (None, self.watch.code) for entry in answers):
            raise OpbError(
                f"the code of {self.system.name} has changed since its answers were stored, and asking again may cost "
                "money. Set ask_again=true to ask again, or ask_again=false to use the stored answers"
            )

    def _is_unverified(self) -> bool:
        """Whether a served model's answers come from a server that does not prove which weights it has."""
        stored = next((entry.server for entry in map(Store().get, self._keys) if entry.server), None)
        try:
            server = stored or self.system.prepare()
        except OpbError:  # it is asked only if no other run has the answers
            return self._unfinished.exists()
        return not (server and server.get("revision")) or self._unfinished.exists()

    def _served(self) -> object:
        if self.system.runs_on != "server":
            return None
        try:
            server = self.system.prepare() or {}
        except OpbError as error:
            has_answers = any(entry.answered for entry in map(Store().get, self._keys))
            raise OpbError(f"{error}{'. To use its last answers instead, set ask_again=false' * has_answers}") from None
        return server.get("weights"), server.get("revision")
