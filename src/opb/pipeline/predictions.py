"""Fill a run folder: ask for what the store lacks, then write every page's record and prediction from the store."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec

from opb.errors import OpbError
from opb.inference.asker import Asker
from opb.inference.budget import Budget
from opb.inference.doubts import Doubt
from opb.inference.keys import PageToAsk, identities
from opb.inference.loop import ask_pages, warn
from opb.inference.replies import has_failed, page_entries, read_answer, requests_to_ask
from opb.inference.reuse import Reuse
from opb.inference.store import Store
from opb.inference.workers import end_workers
from opb.pipeline.job import Job
from opb.pipeline.unanswered import Unanswered, approve, stored_answers, unanswered_in
from opb.runs.contents import check_free, start_afresh
from opb.systems import catalog
from opb.util import parallel
from opb.util.files import write_atomic, write_file, write_json
from opb.util.hashing import digest
from opb.util.progress import progress

MOST_TRACEBACKS = 3


def write_predictions(job: Job, *, yes: bool = False, still_wanted: Callable[[], None] = lambda: None) -> None:
    check_free(job.folder, job.keys)
    with ExitStack() as stack:
        reuse = stack.enter_context(stored_answers(job))
        missing = unanswered_in(reuse, job)
        if missing.pages:  # every refusal comes before the run folder is touched
            asker = stack.enter_context(_asker(job, reuse, missing, approve(job, missing, yes=yes), still_wanted))
            job.dataset.download([row for row in job.rows if row.page_id in missing.pages])
            if job.system.in_process and not _answers_as_before(job, asker, missing):
                reuse.start_over()
                missing = unanswered_in(reuse, job)
        writer = _Writer(job, reuse.store)
        for row in job.rows:
            if row.page_id not in missing.pages:
                writer.write(row.page_id)
        if missing.pages:
            _ask_all(job, asker, missing, writer)
        reuse.finish()
        writer.finish(is_own=job.system.is_own() or (reuse.asks_again and job.config.ask_again is None))
    reused = sum(bool(keys) for keys in job.keys.values()) - len(missing.pages)
    warn(f"{job.system.name}: {len(missing.pages)} pages asked, {reused} answers reused\n")


class _Writer:
    """Starts the run folder afresh, so that no grade outlives the answers that it was given for."""

    def __init__(self, job: Job, store: Store) -> None:
        self._job = job
        self._store = store
        self._server: dict[str, Any] | None = None
        self._files: dict[str, str] = {}  # by page, the hash of its record and prediction
        self._outputs: dict[str, str] = {}  # and of what the system made of it
        self._given: set[str] = set()
        start_afresh(job.folder, job.keys)
        write_json(job.folder / "settings.json", job.settings())
        write_atomic(job.folder / "config.yaml", job.config.to_yaml().encode())

    def write(self, page_id: str) -> None:
        """Write a page, unless it has something left to ask."""
        job = self._job
        entries = page_entries(self._store, job.system, job.keys[page_id])
        if requests_to_ask(job.system, entries, retry_failed=False):
            return
        self._server = self._server or next((entry.server for entry in entries.values()), None)
        answer = read_answer(job.system, page_id, entries, job.config.usd_per_hour)
        fields = msgspec.structs.asdict(answer)
        prediction = msgspec.json.encode({"pages": [fields.pop("outputs")]})
        record = msgspec.json.encode(fields)
        if not answer.error:
            write_file(f"{job.folder}/predictions/{page_id}.json", prediction)
        write_atomic(f"{job.folder}/records/{page_id}.json", record)
        self._files[page_id], self._outputs[page_id] = digest(record, prediction), digest(prediction)
        self._given.update(answer.outputs)

    def finish(self, is_own: bool) -> None:
        """Answers that the keys do not determine go into the run's name, so that no run overwrites another."""
        job, store = self._job, Store()
        settings = job.settings(digest(self._files))
        asked_again = store.ever_failed().intersection(key for keys in job.keys.values() for key in keys.values())
        if is_own or any(store.get(key).replaced for key in asked_again):
            settings.name = f"{job.name.rpartition('-')[0]}-{digest(job.name, self._outputs)[:8]}"
        if job.system.outputs_vary and self._given:
            settings.outputs = [output for output in settings.outputs if output in self._given]
        write_json(job.folder / "server.json", self._server)
        write_json(job.folder / "settings.json", settings)


@contextmanager
def _asker(
    job: Job, reuse: Reuse, missing: Unanswered, ceiling: float, still_wanted: Callable[[], None]
) -> Iterator[Asker]:
    config, system, budget = job.config, job.system, Budget(ceiling)
    if reuse.watch and identities(catalog.without_secrets(system)) != job.identities:
        raise OpbError(f"a file of {system.name} changed while the run was starting: run it again")
    with ExitStack() as stack:
        stack.callback(end_workers)
        cluster, slots = None, None
        if config.scheduler and system.runs_on == "local" and not system.in_process:  # calls to a service only wait
            cluster, slots = stack.enter_context(parallel.cluster(config.scheduler))
        workers = 1 if system.in_process else config.workers or slots or system.default_workers or parallel.cores()
        try:
            yield Asker(
                system,
                reuse.store,
                budget,
                config.timeout,
                missing.retry_failed,
                workers,
                reuse.watch,
                cluster,
                still_wanted,
            )
        finally:
            job.spent_usd = budget.spent + budget.maybe_billed
            if job.spent_usd:
                warn(f"{system.name}: {budget.describe()}\n")


def _answered_page(job: Job, store: Store, missing: Unanswered) -> PageToAsk | None:
    for row in job.rows:
        entries = {} if row.page_id in missing.pages else store.get_all(job.keys[row.page_id])
        if entries and all(each.answered and not has_failed(job.system, name, each) for name, each in entries.items()):
            return job.to_ask(row.page_id)
    return None


def _answers_as_before(job: Job, asker: Asker, missing: Unanswered) -> bool:
    """A model in memory has no files to watch, and may have been trained on since the run was interrupted."""
    if (page := _answered_page(job, asker.store, missing)) is None:
        return True
    request, key = next(iter(page.keys.items()))
    again = asker.trial(page.file, request)
    return again is not None and again.reply == asker.store.get(key).attempts[-1].reply


def _ask_all(job: Job, asker: Asker, missing: Unanswered, writer: _Writer) -> None:
    """Pages that have failed before go last, so that they hold up no others."""
    page_ids = sorted(filter(missing.pages.__contains__, job.keys), key=missing.tried.__contains__)
    shown: set[str] = set()
    failures = 0
    with progress(job.system.name, len(page_ids)) as so_far:
        so_far.show()  # the first page may take minutes

        def finished(page: PageToAsk, failed: Doubt | None) -> None:
            nonlocal failures
            writer.write(page.page_id)
            failures += failed is not None
            if failed and failed.traceback and failed.traceback not in shown and len(shown) < MOST_TRACEBACKS:
                shown.add(failed.traceback)
                warn(f"opb: the page {page.page_id} failed:\n{failed.traceback}")
            if not asker.stopping.is_set():
                so_far.advance(1, f"{failures} failed, ${asker.budget.spent:.2f} spent")

        ask_pages(asker, list(map(job.to_ask, page_ids)), _answered_page(job, asker.store, missing), finished)
