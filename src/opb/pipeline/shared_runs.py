"""Runs that DVC knows of: in a branch's or an experiment's dvc.lock, or in the run cache.

Predict cannot read its own pulled out, which DVC deletes before the stage starts. So outs are read from DVC's cache,
and from its remote, by the hashes that those records give.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import yaml

from opb.errors import OpbError
from opb.inference.keys import identities
from opb.inference.store import Store
from opb.pipeline.job import Job
from opb.pipeline.keeping import keep
from opb.runs.folder import read_summary
from opb.runs.run import load_run
from opb.runs.summary import UNIT_TESTS
from opb.systems import catalog
from opb.util import paths
from opb.util.files import write_atomic
from opb.util.hashing import digest

CURRENT = "runs/current/"
RUN_CACHE = "the run cache"
REFS = ("refs/heads", "refs/remotes", "refs/tags", "refs/exps")


class SharedRun(msgspec.Struct):
    where: str  # a git ref, or RUN_CACHE
    system: dict[str, Any]
    outs: dict[str, str]  # DVC's hash of each file and folder of the run, by its name in the run folder


class NotShared(OpbError):
    """Neither the cache nor the remote has a run's files."""


def adopt_shared(job: Job) -> list[str]:
    """Fill the store from every shared run of the job's system. Returns a line for each that could not be read."""
    if not (paths.live_workspace() / ".dvc").is_dir():
        return []
    unread = []
    for shared in [*_committed(), *_in_run_cache()]:
        marker = Store().folder / "adopted" / digest(shared.outs["records"])
        if marker.exists() or not _asks_the_same(shared, job):
            continue
        with tempfile.TemporaryDirectory() as folder:
            try:
                _copy_out(shared, ["records"], Path(folder))
            except NotShared as error:
                if shared.where != RUN_CACHE and _has_remote():  # the run cache also lists runs that were never pushed
                    unread.append(str(error))
            except OpbError as error:
                return [str(error)]
            else:
                Store().adopt(Path(folder), [file.stem for file in Path(folder, "records").iterdir()])
                write_atomic(marker, b"")
    return unread


def collect(runs: Path) -> Iterator[str]:
    """Keep every committed run and pulled experiment under `runs`, and their replies in the store."""
    for shared in _committed():
        with tempfile.TemporaryDirectory() as folder:
            try:
                _copy_out(shared, list(shared.outs), Path(folder))
            except NotShared as error:
                yield f"skipped: {error}"
                continue
            if (run := load_run(Path(folder))) is None:
                continue
            Store().adopt(run.path, run.settings.pages)
            kept = runs / run.name
            if _coverage(kept) >= max(_coverage(run.path), 0):
                yield f"{shared.where}: already kept as {kept}"
            else:
                keep(run.path, kept)
                yield f"{shared.where}: kept as {kept}"


def _coverage(run: Path) -> float:
    summary = read_summary(run / UNIT_TESTS)
    return summary["coverage"] if summary else -1


def _committed() -> list[SharedRun]:
    """Newest first, and each set of records once."""
    found: dict[str, SharedRun] = {}
    for ref in _git("for-each-ref", "--sort=-committerdate", "--format=%(refname)", *REFS).split():
        try:
            stages = yaml.load(_git("show", f"{ref}:./dvc.lock"), yaml.CSafeLoader)["stages"]
        except (yaml.YAMLError, TypeError, KeyError):  # no lock, or one with a merge conflict
            continue
        if shared := _shared_run(ref, stages.get("predict", {}), stages.get("grade", {})):
            found.setdefault(shared.outs["records"], shared)
    return list(found.values())


def _in_run_cache() -> list[SharedRun]:
    files = Path(_repo().stage_cache.cache_dir).glob("*/*/*")
    texts = (text for file in files if b"opb.predict" in (text := file.read_bytes()))
    return list(filter(None, (_shared_run(RUN_CACHE, yaml.load(text, yaml.CSafeLoader), {}) for text in texts)))


def _shared_run(where: str, predict: dict[str, Any], grade: dict[str, Any]) -> SharedRun | None:
    outs = {out["path"].removeprefix(CURRENT): out.get("md5") for out in predict.get("outs", [])}
    if not outs.get("records"):
        return None
    if any(dep.get("md5") == outs.get("settings.json") for dep in grade.get("deps", [])):  # else, of an earlier run
        outs |= {out["path"].removeprefix(CURRENT): out["md5"] for out in grade["outs"]}
    return SharedRun(where, predict.get("params", {}).get("params.yaml", {}).get("system", {}), outs)


def _asks_the_same(shared: SharedRun, job: Job) -> bool:
    if shared.system.get("_target_") == job.config.system["_target_"]:  # so that no other branch's class is imported
        with suppress(OpbError):
            return bool(set(identities(catalog.build(shared.system)).values()) & set(job.identities.values()))
    return False


def _copy_out(shared: SharedRun, names: list[str], folder: Path) -> None:
    from dvc_data.hashfile.hash_info import HashInfo
    from dvc_data.hashfile.tree import Tree

    repo = _repo()

    def cached(hashes: list[str]) -> list[str]:
        files = [repo.cache.local.oid_to_path(md5) for md5 in hashes]
        wanted = [HashInfo("md5", md5) for md5, file in zip(hashes, files, strict=True) if not Path(file).exists()]
        try:
            if wanted and _has_remote() and repo.cloud.pull(wanted).failed:
                raise ConnectionError("some files did not arrive")
        except Exception as error:  # each kind of remote has its own
            raise OpbError(f"the DVC remote failed, and may hold answers of {shared.where}: {error}") from error
        if not all(Path(file).exists() for file in files):
            raise NotShared(f"{shared.where} has answers that are neither in DVC's cache nor on its remote")
        return files

    for name in names:
        md5 = shared.outs[name]
        contents = {Path(name): md5}
        if md5.endswith(".dir"):
            cached([md5])
            (folder / name).mkdir(parents=True, exist_ok=True)
            contents = {
                Path(name, *key): file.value for key, _, file in Tree.load(repo.cache.local, HashInfo("md5", md5))
            }
        for path, source in zip(contents, cached(list(contents.values())), strict=True):
            if path.is_absolute() or ".." in path.parts:
                raise OpbError(f"{shared.where}: {path} leaves the run folder")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / path)


def _repo() -> Any:
    from dvc.repo import Repo

    return Repo(str(paths.live_workspace()))


def _has_remote() -> bool:
    return bool(_repo().config["core"].get("remote"))


def _git(*arguments: str) -> str:
    """Nothing, if git has no such thing."""
    return subprocess.run(["git", *arguments], cwd=paths.live_workspace(), capture_output=True, encoding="utf-8").stdout
