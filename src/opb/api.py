"""Parsers from Python: one page through one system, by the same store and rules as a run."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from opb import pages
from opb.config import files as conf_files
from opb.config.schema import Retry
from opb.errors import OpbError
from opb.inference.asker import Asker
from opb.inference.keys import answer_key, identities, requests_for
from opb.inference.replies import read_answer, requests_to_ask
from opb.inference.store import Store
from opb.runs.records import Answer
from opb.systems import catalog
from opb.systems.contract import System
from opb.util.hashing import file_hashes


def system(name: str, /, **options: Any) -> "Parser":
    """The system of `conf/system/<name>.yaml`, with some options changed."""
    return Parser(catalog.system(name, **options))


class Parser:
    """A system that can be given pages. Its options, such as `name`, read as attributes."""

    def __init__(self, system: System) -> None:
        self.system = system

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "system"), name)

    def __repr__(self) -> str:
        return f"opb.system({self.system.name!r})"

    def predict(
        self,
        page: str | Path,
        outputs: Collection[str] | None = None,
        *,
        timeout: float = 900,
        budget_usd: float = 1,
        retry_failed: Retry = False,
    ) -> Answer:
        """One page's answer, from the store if it is there."""
        system, page = self.system, Path(page)
        pages.check_page(page)
        requests = requests_for(system, outputs or system.gives())
        if not requests:
            raise OpbError(f"{system.name} gives only {' and '.join(system.gives())}")
        (page_hash,) = file_hashes([page])
        identity_of = identities(system)
        keys = {request: answer_key(identity_of[request], page_hash) for request in requests}
        store = Store()
        retry_failed = "all" if system.runs_on == "local" else retry_failed  # it is free, and may have been mended
        if requests_to_ask(system, store.get_all(keys), retry_failed):
            asker = Asker(system, 1, budget_usd, retry_failed)
            asker.ask_page(page.absolute(), keys, timeout)
            asker.outage.finish()
        return read_answer(system, page.stem, store.get_all(keys), conf_files.root()["usd_per_hour"])
