"""What a job has yet to ask for, once the store and other runs have given all they have, and what that costs."""

import os
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import msgspec

from opb.config.schema import Retry
from opb.errors import OpbError
from opb.inference.budget import enough_for, unknown_price
from opb.inference.missing_fonts import withdraw_if_unseen
from opb.inference.replies import page_entries, requests_to_ask
from opb.inference.reuse import Reuse
from opb.inference.store import Store
from opb.pipeline.job import Job
from opb.pipeline.shared_runs import adopt_kept, adopt_shared
from opb.runs.opening import folders_in
from opb.runs.records import Entry, Record, read_json
from opb.runs.run import Run, load_run
from opb.util.hashing import digest

MOST_BILLS = 200  # stored answers that an estimate is made from


class Unanswered(msgspec.Struct):
    pages: set[str]
    failed: set[str]  # and not to be asked again
    tried: set[str]  # those of `pages` that have failed before
    purchases: dict[str, str]  # by key, the request that must be paid for
    retry_failed: Retry
    usd: float | None = None  # None: the price is unknown
    bills: int = 0  # stored answers that `usd` is estimated from
    asks_again: bool = False

    def describe(self, job: Job) -> str:
        cost = "the price is unknown" if self.usd is None else f"estimated cost ${self.usd:.2f}"
        cost += f", going by {self.bills} stored answers" * bool(self.bills)
        unsupported = sum(not keys for keys in job.keys.values())
        answered = len(job.rows) - len(self.pages) - len(self.failed) - unsupported
        failed = f"{len(self.failed)} failed before (see retry_failed), " if self.failed else ""
        aside = f" ({unsupported} need only outputs that it cannot give)" if unsupported else ""
        return (
            f"{job.system.name} on {job.origin.name}: {len(job.rows)} pages{aside}, "
            f"{answered} already answered{' by the unfinished run' * bool(self.asks_again and answered)}, "
            f"{failed}{len(self.pages)} to ask; {cost}"
        )


def find_unanswered(job: Job) -> Unanswered:
    with stored_answers(job) as reuse:
        return unanswered_in(reuse, job)


@contextmanager
def stored_answers(job: Job) -> Iterator[Reuse]:
    reuse = _reuse(job)
    with reuse.opened(resuming=job.resuming is not None) as store:
        finished = job.resuming if job.resuming and job.resuming.settings.answers else None
        # On other pages it is a new run, in which a free parser's old answers would mix with today's.
        if reuse.asks_again and finished and (not reuse.is_free or finished.settings.pages == job.page_hashes):
            store.adopt(finished.path, job.keys)
        yield reuse


def unanswered_in(reuse: Reuse, job: Job) -> Unanswered:
    """Another run may have what the store lacks, or an answer where the store has a failure."""
    store = reuse.store
    missing = _not_in(store, job, job.keys, _retry_failed(store, job))
    missing.asks_again = reuse.asks_again
    if (missing.pages or missing.failed) and not reuse.asks_again:
        adopt_kept(job, missing.pages | missing.failed)
        missing = _not_in(store, job, missing.pages | missing.failed, missing.retry_failed)
        if (missing.pages or missing.failed) and job.system.runs_on != "local" and job.config.reuse_shared:
            unread = adopt_shared(job, missing.pages | missing.failed)
            missing = _not_in(store, job, missing.pages | missing.failed, missing.retry_failed)
            if unread and missing.pages:
                raise OpbError(f"{unread[0]}. Nothing was bought; to buy without looking there, set reuse_shared=false")
    _estimate(job, missing)
    return missing


def answers_stamp(job: Job) -> dict[str, object]:
    """Changes whenever DVC must not restore predict's outs from its run cache, although the keys are the same."""
    reuse = _reuse(job)
    if reuse.asks_again:
        return {"asked_again": os.urandom(16).hex()}
    with suppress(OpbError):  # a remote that fails matters only to a purchase, and predict stops before that
        unanswered_in(reuse, job)  # takes in the retries of kept and shared runs
    store, retry_failed = reuse.store, _retry_failed(reuse.store, job)
    entries = map(store.get, sorted(store.ever_failed().intersection(_all_keys(job))))
    stamp: dict[str, object] = {e.key: e.retries for e in entries if e.retries or e.needs_asking(retry_failed)}
    if job.system.runs_on == "local":
        stamp["usd_per_hour"] = job.config.usd_per_hour
    return stamp | ({"code": reuse.watch.code} if reuse.watch else {})


def approve(job: Job, missing: Unanswered, *, yes: bool = False) -> float:
    """The ceiling for this invocation. Above the budget, only a person at a terminal, or `--yes`, can agree."""
    budget, system = job.config.budget_usd, job.system
    worst_call = max((system.worst_case(request) or 0 for request in set(missing.purchases.values())), default=0)
    if missing.usd is None and not job.config.allow_unknown_price:
        problem, ceiling = unknown_price(system.name), budget
        override = f"{system.price_advice()}, or allow_unknown_price=true"
    elif missing.usd is not None and max(missing.usd, worst_call) > budget:
        ceiling = enough_for(missing.usd, worst_call)
        problem = f"{len(missing.pages)} pages would cost about ${missing.usd:.2f}"
        problem += f", but one call may cost ${worst_call:.2f}" * (missing.usd <= budget)
        problem, override = f"{problem}, over budget_usd={budget:g}", f"set budget_usd={ceiling:g}"
    else:
        return budget
    if yes:
        return ceiling
    if sys.stdin and sys.stdin.isatty():
        print(f"{problem}. Spend up to ${ceiling:.2f}? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return ceiling
    raise OpbError(f"{problem}. Nothing was bought. To go on, {override}")


def _reuse(job: Job) -> Reuse:
    run_id = digest(str(job.kept_in.resolve()), job.name)
    return Reuse(job.system, _all_keys(job), job.config.ask_again, run_id, [job.kept_in, job.folder.parent])


def _all_keys(job: Job) -> list[str]:
    return [key for keys in job.keys.values() for key in keys.values()]


def _retry_failed(store: Store, job: Job) -> Retry:
    """A local parser's errors are free to try again. Any system that erred on every page was not set up right."""
    if job.system.runs_on == "local" and job.config.retry_failed:
        return "all"
    failures = (store.get(key).failure for key in (next(iter(keys.values())) for keys in job.keys.values() if keys))
    return "all" if all(each and each.cause in ("error", "unusable") for each in failures) else job.config.retry_failed


def _same_system(job: Job) -> Iterator[Run]:
    for folder in [job.folder, *folders_in(job.kept_in)]:
        with suppress(OpbError):  # a damaged run only has nothing to offer
            if (run := load_run(folder)) and set(run.settings.identities.values()) & set(job.identities.values()):
                yield run


def _not_in(store: Store, job: Job, page_ids: Iterable[str], retry_failed: Retry) -> Unanswered:
    missing = Unanswered(set(), set(), set(), {}, retry_failed)
    for page_id in page_ids:
        entries = page_entries(store, job.system, job.keys[page_id])
        if any(entry.may_lack_fonts for entry in entries.values()):
            entries = withdraw_if_unseen(store, job.system, job.to_ask(page_id), entries)
        requests = requests_to_ask(job.system, entries, retry_failed)
        missing.purchases |= {entries[request].key: request for request in requests if entries[request].job is None}
        if requests:
            missing.pages.add(page_id)
            if any(entries[request].attempts for request in requests):
                missing.tried.add(page_id)
        elif any(entry.failure for entry in entries.values()):
            missing.failed.add(page_id)
    return missing


def _estimate(job: Job, missing: Unanswered) -> None:
    """What this system's stored answers cost says more than its price list."""
    system, bills = job.system, defaultdict(list)
    prices = {request: system.estimate(request) for request in set(missing.purchases.values())}
    if None in prices.values():
        return
    for request, entry in islice(_answers_stored(job), MOST_BILLS) if any(prices.values()) else ():
        costs = [attempt.cost(system, request) for attempt in entry.attempts if attempt.may_be_billed]
        if request in prices and None not in costs:
            bills[request].append(sum(cost.usd for cost in costs if cost))
    prices |= {request: statistics.fmean(usd) for request, usd in bills.items()}
    missing.usd = sum(prices[request] or 0 for request in missing.purchases.values())
    missing.bills = sum(map(len, bills.values()))


def _answers_stored(job: Job) -> Iterator[tuple[str, Entry]]:
    """For this job's pages, and then for the other pages of the system's kept runs."""
    store, seen = Store(), set()

    def candidates() -> Iterator[tuple[str, Entry]]:
        for keys in job.keys.values():
            yield from store.get_all(keys).items()
        for run in _same_system(job):
            for page_id in run.settings.pages:
                with suppress(OpbError):
                    record = read_json(run.path / "records" / f"{page_id}.json", Record)
                    yield from record.requests.items() if record else ()

    for request, entry in candidates():
        if entry.answered and entry.key not in seen:
            seen.add(entry.key)
            yield request, entry
