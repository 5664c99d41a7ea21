"""The runs of a git revision or a DVC experiment, as folders that any command can read."""

import re
from collections.abc import Sequence
from pathlib import Path

from opb.errors import OpbError
from opb.pipeline import dvc
from opb.pipeline.current import locked
from opb.pipeline.git import git
from opb.pipeline.keeping import keep
from opb.pipeline.known_runs import SharedRun, at_commit
from opb.runs.run import Run, load_run
from opb.util import paths
from opb.util.files import replacing_folder
from opb.util.hashing import digest


def run_folders(names: Sequence[str | Path], *, one_each: bool = False) -> list[Path]:
    """Each name as a folder. A revision stands for the run in its dvc.lock and, unless `one_each`, those it shares.

    Runs compare only on one version of a dataset. Beside a folder, a revision's runs are graded on today's. Revisions
    alone are graded on the dataset as the latest of them had it, so one revision gives the numbers that it gave then.
    """
    commits = {name: _commit(str(name)) for name in names if not Path(name).is_dir()}
    if not commits:
        return list(map(Path, names))
    latest = max(commits.values(), key=lambda commit: int(git("show", "--no-patch", "--format=%ct", commit)))
    as_of = latest if len(commits) == len(set(names)) else None
    folders = []
    for name in names:
        if name not in commits:
            folders.append(Path(name))
            continue
        own, shared = at_commit(commits[name], str(name))
        runs = [own] if own and one_each else list({run.md5: run for run in [*filter(None, [own]), *shared]}.values())
        if not runs or (one_each and len(runs) > 1):
            raise OpbError(f"{name} has {'several shared runs, and none' if runs else 'no run'} in its dvc.lock")
        folders += [_folder(run, as_of) for run in runs]
    return folders


def _commit(name: str) -> str:
    """An experiment's name may be in use on several commits: that on HEAD comes first, then the latest."""
    commit = git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}").strip()
    if commit and paths.dvc_root(paths.workspace()):
        return commit
    head = git("rev-parse", "HEAD").strip()
    listed = git("for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname)", "refs/exps").splitlines()
    named = [line for line in listed if re.fullmatch(rf"\S+ refs/exps/\w\w/\w+/{re.escape(name)}", line)]
    if not named:
        raise OpbError(f"{name}: no such folder, git revision or experiment")
    return next((line for line in named if f"/{head[:2]}/{head[2:]}/" in line), named[0]).split()[0]


def _folder(shared: SharedRun, as_of: str | None) -> Path:
    """In a likeness of the workspace, in the cache: a run finds its dataset two folders up."""
    cache = paths.cache_dir() / "revisions"
    as_committed = cache / "runs" / shared.md5
    with locked(as_committed):
        if not as_committed.exists():
            with dvc.objects(list(shared.outs.values())) as objects, replacing_folder(as_committed) as draft:
                if not shared.copy_to(draft, objects):
                    raise OpbError(f"the run of {shared.where} is neither in DVC's cache nor on its remote")
    run = load_run(as_committed)
    if run is None:
        raise OpbError(f"{shared.where} has no run that opb made")
    label = run.name if shared.card else re.sub(r"[^\w.+~-]+", "-", shared.where).strip(".")
    folder = cache / ((as_of and _dataset_as_of(run, as_of, cache)) or "today") / shared.md5[:8] / label
    with locked(folder):
        keep(run, folder, shared.commit)
    return folder


def _dataset_as_of(run: Run, commit: str, cache: Path) -> str | None:
    """Copy the dataset as a commit had it, and name the folder that holds it. None if the commit does not track it."""
    source = Path(run.settings.dataset.source)
    if source.is_absolute() or ".." in source.parts or not source.parts or run.settings.dataset.revision:
        return None
    tracking = [source.as_posix(), *(f"{each.as_posix()}.dvc" for each in (source, *source.parents[:-1]))]
    if not (tracked := git("ls-tree", commit, "--", *tracking)):
        return None
    target = cache / digest(tracked)[:16] / source
    with locked(target):
        if not target.exists():
            with replacing_folder(target) as draft:
                dvc.copy_tracked(source, commit, draft)
    return digest(tracked)[:16]
