"""Each finished run is kept as `runs/<system>-<hash>/`, where the next run cannot overwrite it."""

import hashlib
import os
import re
from datetime import UTC, datetime
from pathlib import Path

from opb.config.dataset_dep import dataset_revision, revision_in
from opb.inference.store import Store
from opb.pipeline.git import git
from opb.runs.contents import copy_run
from opb.runs.provenance import Provenance, read_provenance, write_provenance
from opb.runs.run import Run
from opb.util import paths
from opb.util.files import write_atomic

PIN = "requirements.txt"  # in a workspace: the version of opb that it uses


def keep(run: Run, kept: Path, commit: str | None = None) -> None:
    """Copy a run, unless `kept` has the same answers. `commit` is the one that it was read from, if any."""
    if copy_run(run.path, kept) and read_provenance(kept) is None:
        commit = commit or _first_commit(run)
        write_provenance(kept, _committed(run, commit) if commit else _made_now(run))


def settings_md5(run: Path) -> str:
    """What dvc.lock knows a run by. Its settings.json holds the hash of every answer."""
    return hashlib.md5((run / "settings.json").read_bytes(), usedforsecurity=False).hexdigest()


def adopted_marker(md5: str) -> Path:
    """Says that the store has all answers of the run that DVC knows by this hash."""
    return Store().folder / "adopted" / md5


def mark_adopted(md5: str) -> None:
    if not adopted_marker(md5).exists():
        write_atomic(adopted_marker(md5), b"")


def opb_version() -> str:
    from importlib.metadata import version

    return version("opb")


def _made_now(run: Run) -> Provenance:
    here = ("-C", str(paths.workspace()))
    commit = os.environ.get("DVC_EXP_BASELINE_REV") or git(*here, "rev-parse", "HEAD").strip() or None
    changed = git(*here, "diff", "--name-only", "--relative", "-z", commit).split("\0") if commit else []
    origin = run.settings.dataset
    return Provenance(
        made=_utc(datetime.now(UTC)),
        opb=opb_version(),
        commit=commit,
        uncommitted=[name for name in changed if name and name != "dvc.lock" and not name.startswith(".dvc/")][:20],
        experiment=os.environ.get("DVC_EXP_NAME"),
        dataset=origin.source,
        dataset_revision=origin.revision or dataset_revision(origin.source),
    )


def _first_commit(run: Run) -> str | None:
    """The commit that brought in this very run, as when `dvc repro --pull` has only pulled it."""
    md5 = settings_md5(run.path)
    if not (paths.workspace() / "dvc.lock").exists() or md5 not in git("show", "HEAD:./dvc.lock"):
        return None
    return next(reversed(git("log", "--format=%H", f"-S{md5}", "--", "dvc.lock").split()), "HEAD")


def _committed(run: Run, commit: str) -> Provenance:
    commit, seconds = git("show", "--no-patch", "--format=%H %ct", commit).split()
    pinned = re.search(r"^opb\b.*?(?:==|# *)(\d[\w.+!]*)", git("show", f"{commit}:./{PIN}"), re.MULTILINE)
    experiments = git("for-each-ref", f"--points-at={commit}", "--format=%(refname)", "refs/exps").split()
    origin = run.settings.dataset
    dvc_file = git("show", f"{commit}:./{Path(origin.source).as_posix()}.dvc")
    return Provenance(
        made=_utc(datetime.fromtimestamp(int(seconds), UTC)),
        opb=pinned[1] if pinned else None,
        commit=commit,
        uncommitted=[],
        experiment=next((ref.rpartition("/")[2] for ref in experiments if "/exec/" not in ref), None),
        dataset=origin.source,
        dataset_revision=origin.revision or revision_in(dvc_file),
    )


def _utc(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"
