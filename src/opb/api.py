"""One page through one system, by the same store and rules as a run."""

from collections.abc import Collection
from pathlib import Path

from opb import pages
from opb.errors import OpbError
from opb.inference.asker import Asker
from opb.inference.replies import read_answer, requests_to_ask
from opb.inference.store import Store
from opb.pipeline.job import answer_key, identities, requests_for
from opb.runs.records import Answer, Retry
from opb.systems.contract import System
from opb.util.hashing import file_hashes


def predict_page(
    system: System,
    page: Path,
    outputs: Collection[str] | None = None,
    *,
    timeout: float = 900,
    budget_usd: float = 1,
    retry_failed: Retry = False,
) -> Answer:
    pages.check_page(page)
    requests = requests_for(system, outputs or system.gives())
    if not requests:
        raise OpbError(f"{system.name} gives only {' and '.join(system.gives())}")
    (page_hash,) = file_hashes([page])
    identity_of = identities(system)
    keys = {request: answer_key(identity_of[request], page_hash) for request in requests}
    store = Store()
    retry_failed = "all" if system.runs_on == "local" else retry_failed  # it costs nothing, and may have been mended
    if requests_to_ask(system, store.get_all(keys), retry_failed):
        asker = Asker(system, 1, budget_usd, retry_failed)
        asker.ask_page(page.absolute(), keys, timeout)
        asker.outage.finish()
    return read_answer(system, page.stem, store.get_all(keys))
