"""Fill a run folder: ask for what the store lacks, then write every page's record and prediction from the store."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import msgspec

from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.inference.asker import Asker
from opb.inference.replies import read_answer, requests_to_ask
from opb.inference.store import Store
from opb.inference.workers import end_workers
from opb.pipeline.job import Job
from opb.pipeline.unanswered import approve, find_unanswered
from opb.runs.folder import clear_grades
from opb.runs.run import load_run
from opb.util import parallel
from opb.util.files import write_atomic, write_json
from opb.util.hashing import digest
from opb.util.progress import progress


def write_predictions(job: Job, *, yes: bool = False, still_wanted: Callable[[], None] = lambda: None) -> None:
    if load_run(job.folder) is None and any(job.folder.glob("predictions/*")):
        raise OpbError(f"{job.folder} holds predictions that opb did not make, and would be overwritten: move it")
    missing = find_unanswered(job)
    to_ask = [row for row in job.rows if row.page_id in missing.pages]
    with ExitStack() as stack:
        if to_ask:  # every refusal comes before the run folder is touched
            asker = stack.enter_context(_asker(job, approve(job, missing, yes=yes), still_wanted))
            job.dataset.download(to_ask)
        writer = _Writer(job)
        for row in job.rows:
            if row.page_id not in missing.pages:
                writer.write(row)
        if to_ask:
            _ask_all(job, to_ask, asker, writer)
    writer.finish()


class _Writer:
    """Starts the run folder afresh, so that no grade outlives the answers that it was given for."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._store = Store()
        self._server: dict[str, Any] | None = None
        self.written: dict[str, str] = {}
        clear_grades(job.folder)
        for name in ("records", "predictions"):
            with suppress(FileNotFoundError):
                shutil.rmtree(job.folder / name)
            (job.folder / name).mkdir(parents=True)
        write_atomic(job.folder / "config.yaml", job.config.to_yaml().encode())
        write_json(job.folder / "settings.json", job.settings())

    def write(self, row: Row) -> bool:
        """Write a page that has nothing left to ask. Returns whether it has its outputs."""
        entries = self._store.get_all(self._job.keys[row.page_id])
        if requests_to_ask(self._job.system, entries, retry_failed=False):
            return False
        self._server = self._server or next((entry.server for entry in entries.values()), None)
        answer = read_answer(self._job.system, row.page_id, entries, self._job.config.usd_per_hour)
        fields = msgspec.structs.asdict(answer)
        prediction = msgspec.json.encode({"pages": [fields.pop("outputs")]})
        record = msgspec.json.encode(fields)
        if not answer.error:
            (self._job.folder / "predictions" / f"{row.page_id}.json").write_bytes(prediction)
        write_atomic(self._job.folder / "records" / f"{row.page_id}.json", record)
        self.written[row.page_id] = digest(record, prediction)
        return not answer.error

    def finish(self) -> None:
        for row in self._job.rows:
            if row.page_id not in self.written:
                self.write(row)
        write_json(self._job.folder / "server.json", self._server)
        write_json(self._job.folder / "settings.json", self._job.settings(digest(self.written)))


@contextmanager
def _asker(job: Job, ceiling: float, still_wanted: Callable[[], None]) -> Iterator[Asker]:
    config, system = job.config, job.system
    with ExitStack() as stack:
        stack.callback(end_workers)
        cluster, slots = None, None
        if config.scheduler and system.runs_on == "local":  # calls to a service only wait, and stay here
            cluster, slots = stack.enter_context(parallel.cluster(config.scheduler))
        workers = config.workers or slots or system.default_workers or parallel.cores()
        yield Asker(system, workers, ceiling, job.retry_failed, cluster, still_wanted)


def _ask_all(job: Job, rows: Sequence[Row], asker: Asker, writer: _Writer) -> None:
    def ask(row: Row) -> bool:
        asker.ask_page(job.dataset.page_file(row), job.keys[row.page_id], job.config.timeout)
        return writer.write(row)

    pool = ThreadPoolExecutor(asker.workers)
    try:
        with progress(job.system.name, len(rows)) as advance:
            for page in as_completed([pool.submit(ask, row) for row in rows]):
                failed = not page.result()
                if not asker.stopping.is_set():
                    advance(failed, asker.budget.spent)
        asker.outage.finish()
    except KeyboardInterrupt:
        asker.stopping.set()
        if job.system.runs_on == "local":
            end_workers()
        else:
            print("opb: keeping the answers that are on their way; Ctrl-C again gives them up", file=sys.stderr)
        raise
    finally:
        asker.stopping.set()
        _wait_for_calls(pool)


def _wait_for_calls(pool: ThreadPoolExecutor) -> None:
    """A call in flight is paid for, so its answer is worth the wait. Launchers may pass one Ctrl-C on twice."""
    started = time.monotonic()
    while True:
        try:
            return pool.shutdown(cancel_futures=True)
        except KeyboardInterrupt:
            if time.monotonic() - started > 0.5:
                os._exit(130)
