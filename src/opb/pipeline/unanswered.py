"""What a job has yet to ask for, once the store and other runs have given all they have, and what that costs."""

import sys
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from opb.errors import OpbError
from opb.inference.replies import requests_to_ask
from opb.inference.store import Store
from opb.pipeline.job import Job
from opb.pipeline.shared_runs import adopt_shared
from opb.runs.opening import folders_in
from opb.runs.run import load_run

MARGIN = 1.5  # over the estimate, when the user agrees to it


class Unanswered(msgspec.Struct):
    pages: set[str]
    failed: set[str]  # and not to be asked again
    usd: float | None  # None: the price is unknown

    def describe(self, job: Job) -> str:
        cost = "the price is unknown" if self.usd is None else f"estimated cost ${self.usd:.2f}"
        unsupported = sum(not keys for keys in job.keys.values())
        answered = len(job.rows) - len(self.pages) - len(self.failed) - unsupported
        failed = f"{len(self.failed)} failed before (see retry_failed), " if self.failed else ""
        aside = f" ({unsupported} need only outputs that it cannot give)" if unsupported else ""
        return (
            f"{job.system.name} on {job.origin.name}: {len(job.rows)} pages{aside}, {answered} already answered, "
            f"{failed}{len(self.pages)} to ask; {cost}"
        )


def find_unanswered(job: Job) -> Unanswered:
    """Another run may have what the store lacks, or an answer where the store has a failure."""
    store = Store()
    missing = _not_in(store, job, job.keys)
    if missing.pages or missing.failed:
        for folder in [job.folder, *folders_in(job.kept_in)]:
            with suppress(OpbError):  # a damaged run only has nothing to offer
                run = load_run(folder)
                if run and set(run.settings.identities.values()) & set(job.identities.values()):
                    store.adopt(folder, (missing.pages | missing.failed) & run.settings.pages.keys())
        missing = _not_in(store, job, missing.pages | missing.failed)
    if (missing.pages or missing.failed) and job.system.runs_on != "local" and job.config.reuse_shared:
        unread = adopt_shared(job)
        missing = _not_in(store, job, missing.pages | missing.failed)
        if unread and missing.pages:
            raise OpbError(f"{unread[0]}. Nothing was bought; to buy without looking there, set reuse_shared=false")
    return missing


def _not_in(store: Store, job: Job, page_ids: Iterable[str]) -> Unanswered:
    pages, failed, purchases = set(), set(), {}
    for page_id in page_ids:
        entries = store.get_all(job.keys[page_id])
        for request in requests_to_ask(job.system, entries, job.retry_failed):
            pages.add(page_id)
            if entries[request].job is None:
                purchases[entries[request].key] = job.system.estimate(request)
        if any(entry.failure for entry in entries.values()):
            failed.add(page_id)
    estimates = purchases.values()
    return Unanswered(pages, failed - pages, None if None in estimates else sum(filter(None, estimates)))


def approve(job: Job, missing: Unanswered, *, yes: bool = False) -> float:
    """The ceiling for this invocation. Above the budget, only a person at a terminal, or `--yes`, can agree."""
    budget = job.config.budget_usd
    if missing.usd is None and not job.config.allow_unknown_price:
        problem = f"the price of {job.system.name} is unknown, so only costs that it states count towards budget_usd"
        ceiling, override = budget, "set system.price (for a chat model, with its `model`), or allow_unknown_price=true"
    elif missing.usd is not None and missing.usd > budget:
        ceiling = round(missing.usd * MARGIN + 0.005, 2)
        problem = f"{len(missing.pages)} pages would cost about ${missing.usd:.2f}, over budget_usd={budget:g}"
        override = f"set budget_usd={ceiling:g}"
    else:
        return budget
    if yes:
        return ceiling
    if sys.stdin and sys.stdin.isatty():
        margin = "" if missing.usd is None else f" (the estimate and {MARGIN - 1:.0%})"
        print(f"{problem}. Spend up to ${ceiling:.2f}{margin}? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return ceiling
    raise OpbError(f"{problem}. Nothing was bought. To go on, {override}")
