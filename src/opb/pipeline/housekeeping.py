"""What opb keeps on disk, and removing what is not needed."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from opb.inference.keys import answer_key
from opb.inference.store import Store
from opb.pipeline.continuing import runs_in
from opb.pipeline.current import is_free, locked
from opb.pipeline.keeping import adopted_marker
from opb.runs.contents import remove_run
from opb.runs.folder import GRADE_FILES, REPORT, graded_folders, remove_grades
from opb.runs.history import HISTORY
from opb.runs.opening import folders_in
from opb.runs.run import Run
from opb.util import paths
from opb.util.files import files_under, remove_files

# In the cache, which may be a folder that the user has other files in, opb names what it writes by a hash.
_CACHED = re.compile(r"(?!serve/)[a-z_-]+/(?:\w\w/)?\.?[0-9a-f]{16,}[\w.-]*|revisions/.*")
_DRAFT = re.compile(r"\.[0-9a-f]{16}\.tmp")
DRAFT_SECONDS = 24 * 3600  # an older draft is no running command's


def size(folder: Path) -> int:
    total = 0
    for name in files_under(folder):
        with suppress(FileNotFoundError):
            total += os.lstat(f"{folder}{os.sep}{name}").st_size
    return total


def prune(runs: Path) -> None:
    """Remove the cache, the kept runs' HTML reports, and what killed commands left. No answer and no grade goes."""
    cache, store = paths.cache_dir().resolve(), paths.store_dir().resolve()
    inner_store = f"{store.relative_to(cache).as_posix()}/" if store.is_relative_to(cache) else None
    remove_files(cache, lambda name: _CACHED.fullmatch(name) and not _in_store(name, inner_store))
    for run in folders_in(runs):
        if run / REPORT in (graded := graded_folders(run)):
            with locked(run):
                remove_grades(run, but=[folder.name for folder in graded if folder.name != REPORT])
    for folder in [*runs.glob(".*"), *runs.glob("*/.*.tmp")]:
        is_old_draft = _DRAFT.fullmatch(folder.name) and folder.stat().st_mtime < time.time() - DRAFT_SECONDS
        if folder.is_dir() and (is_old_draft or (folder.suffix == ".making" and is_free(folder))):
            shutil.rmtree(folder)


def delete_runs(doomed: Sequence[Run], runs: Path) -> int:
    """Remove these runs, and from the store the answers that no other run under `runs` has. Returns how many."""
    folders = {run.path.resolve() for run in doomed}
    others = [run for run in runs_in(runs) if run.path.resolve() not in folders]
    store, keys = Store(), _keys(doomed) - _keys(others)
    remove_files(adopted_marker("any").parent, re.compile(r"[0-9a-f]+").fullmatch)  # they may no longer be true
    removed = sum(map(store.remove, keys))
    for run in doomed:
        with locked(run.path):
            remove_files(run.path / HISTORY, lambda name: GRADE_FILES.fullmatch(name.partition("/")[2]))
            remove_run(run.path)
    return removed


def _keys(runs: Sequence[Run]) -> set[str]:
    settings = [run.settings for run in runs]
    return {answer_key(i, page) for each in settings for i in each.identities.values() for page in each.pages.values()}


def _in_store(name: str, store: str | None) -> bool:
    return store is not None and (store == "./" or name.startswith(store))
