"""Before anything is bought, the store takes in the answers that other runs have."""

import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from opb.config.schema import Rows
from opb.errors import OpbError
from opb.inference.keys import answer_key, identities
from opb.inference.store import Store
from opb.pipeline import dvc
from opb.pipeline.job import Job
from opb.pipeline.keeping import adopted_marker, mark_adopted, settings_md5
from opb.pipeline.known_runs import ARCHIVE, RUN_CACHE, SETTINGS, SharedRun, in_history, in_run_cache
from opb.runs.opening import CURRENT, folders_in
from opb.runs.rows import choose
from opb.runs.run import Run, load_run
from opb.systems import catalog
from opb.util import paths
from opb.util.hashing import digest

PROBES = 5  # runs to look for on the remote, to learn whether it works


def adopt_kept(job: Job, page_ids: Collection[str]) -> None:
    """From the runs on this machine."""
    for folder in dict.fromkeys([job.folder, job.kept_in / CURRENT, *folders_in(job.kept_in)]):
        with suppress(OpbError):  # a damaged run only has nothing to offer
            if (run := load_run(folder)) and _asks_the_same(run.settings.identities, job):
                Store().adopt(folder, _same_pages(run, job, page_ids))
    _rekey(job, page_ids)


def adopt_shared(job: Job, page_ids: Collection[str] | None = None) -> list[str]:
    """From the runs that DVC knows of. Returns a line for each that may have these pages, and is out of reach."""
    page_ids = list(job.keys if page_ids is None else page_ids)
    _rekey(job, page_ids)
    if paths.dvc_root(paths.live_workspace()) is None:
        return []
    candidates = _candidates(job)
    if not candidates:
        return []
    try:
        unread = _adopt(job, candidates, page_ids)
        _rekey(job, page_ids)
        return _obstacles(job, unread)
    except OpbError as error:
        return [f"{error}, and it may hold answers"]


def _candidates(job: Job) -> list[SharedRun]:
    """The same system's runs, less those whose answers are known to be here."""
    target = str(job.config.system.get("_target_"))
    kept = {settings_md5(folder) for folder in folders_in(job.kept_in) if (folder / SETTINGS).is_file()}
    verdicts: dict[str, bool] = {}

    def is_ours(run: SharedRun) -> bool:
        if run.card:
            return _asks_the_same(run.card.identities, job)
        system = run.params.get("system", {})
        if (key := repr(system)) not in verdicts:
            verdicts[key] = False
            with suppress(OpbError):
                if system.get("_target_") == target:  # so that no other branch's class is imported
                    verdicts[key] = _asks_the_same(identities(catalog.without_secrets(catalog.build(system))), job)
        return verdicts[key]

    runs = {run.md5: run for run in reversed([*in_history(target), *in_run_cache(target)])}
    new = (run for md5, run in runs.items() if md5 not in kept and not adopted_marker(md5).exists())
    old_markers = (run for run in new if not adopted_marker(digest(run.outs.get("records"))).exists())  # of 0.1.0
    return sorted(filter(is_ours, old_markers), key=lambda run: not run.is_tip)


def _adopt(job: Job, candidates: list[SharedRun], page_ids: Collection[str]) -> list[SharedRun]:
    """Returns the runs that could not be read. A run's settings.json says whether its records are worth pulling."""
    unread, useful = [], []
    with dvc.objects([run.outs[SETTINGS] for run in candidates if not run.card]) as objects:
        for shared in candidates:
            with tempfile.TemporaryDirectory() as folder:
                if not shared.card and not shared.copy_to(Path(folder), objects, [SETTINGS]):
                    unread.append(shared)
                elif shared.card or ((run := load_run(Path(folder))) and _same_pages(run, job, page_ids)):
                    useful.append(shared)
    parts = [SETTINGS, "records"]
    with dvc.objects([run.outs[name] for run in useful for name in (*parts, ARCHIVE) if name in run.outs]) as objects:
        for shared in useful:
            if not _unanswered(job, page_ids):
                return []
            with tempfile.TemporaryDirectory() as folder:
                if shared.copy_to(Path(folder), objects, parts) and (run := load_run(Path(folder))):
                    Store().adopt(run.path, run.settings.pages)
                    mark_adopted(shared.md5)
                else:
                    unread.append(shared)
    return unread


def _obstacles(job: Job, unread: list[SharedRun]) -> list[str]:
    """A run at a tip has yet to be pushed. One in the past that a working remote lacks is gone for good."""
    if not unread or not dvc.has_remote():
        return []
    unanswered = _unanswered(job, job.keys)
    # The run cache also lists runs that were never pushed.
    unread = [run for run in unread if run.where != RUN_CACHE and not _is_all_here(run, job, unanswered)]
    if unread and not any(run.is_tip for run in unread) and _remote_works():
        print(f"opb: the answers of {unread[0].where} are no longer on the DVC remote", file=sys.stderr)
        return []
    return [f"{run.where} has answers that are neither in DVC's cache nor on its remote" for run in unread]


def _is_all_here(run: SharedRun, job: Job, unanswered: set[str]) -> bool:
    """Whether the store answers as many of the pages that the run would choose today as the run had."""
    with suppress(OpbError, KeyError, msgspec.ValidationError):
        source = run.card.dataset.source if run.card else run.params["dataset"]["path"]
        if source in (job.origin.source, job.config.dataset.path):
            rows = run.card.rows if run.card else msgspec.convert(run.params["rows"], Rows)
            chosen = {row.page_id for row in choose(job.dataset.rows, rows)}
            return len(chosen - unanswered) >= run.pages
    return False


def _remote_works() -> bool:
    """Some kinds of remote report an outage as a missing file, so this takes a file that arrives."""
    hashes = [run.outs.get(SETTINGS) or run.outs[ARCHIVE] for run in in_history()[:PROBES]]
    with dvc.objects(hashes, use_cache=False) as objects, tempfile.TemporaryDirectory() as folder:
        return any(objects.copy(md5, Path(folder, md5)) for md5 in hashes)


def _unanswered(job: Job, page_ids: Collection[str]) -> set[str]:
    store = Store()
    return {page for page in page_ids if not all(store.get(key).answered for key in job.keys[page].values())}


def _same_pages(run: Run, job: Job, page_ids: Collection[str]) -> list[str]:
    """The run's own ids for these pages, which it may know by other names."""
    wanted = {job.page_hashes[page_id] for page_id in page_ids}
    return [page_id for page_id, page_hash in run.settings.pages.items() if page_hash in wanted]


def _asks_the_same(theirs: dict[str, str], job: Job) -> bool:
    return not {*job.identities.values(), *job.former_identities.values()}.isdisjoint(theirs.values())


def _rekey(job: Job, page_ids: Collection[str]) -> None:
    store = Store()
    for page_id in page_ids if job.former_identities else ():
        for request, key in job.keys[page_id].items():
            former = store.get(answer_key(job.former_identities[request], job.page_hashes[page_id]))
            if former.attempts or former.job:
                with store.lock(key):
                    own = store.get(key)
                    if not (own.attempts or own.job) or (former.answered and not own.answered):
                        store.put(msgspec.structs.replace(former, key=key))
