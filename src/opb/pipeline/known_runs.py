"""Runs that DVC knows of: in some commit's dvc.lock, in the run cache, or shared as an archive under results/.

Predict cannot read its own pulled out, which DVC deletes before the stage starts. So a run is read from DVC's cache,
or from its remote, by the hashes that those records give.
"""

import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import yaml

from opb.config.schema import Rows
from opb.errors import OpbError
from opb.pipeline.dvc import Objects, project_root
from opb.pipeline.git import Version, git, history, read_files
from opb.runs.folder import Origin
from opb.util import paths

RESULTS = "results"
ARCHIVE = "run.zip"
SETTINGS = "settings.json"
RUN_CACHE = "the run cache"
_CURRENT = "runs/current/"
_NAMED_BY_OPB = re.compile(r".*-[0-9a-f]{8}-[0-9a-f]{6}\.zip\.dvc")
_PREDICT_STAGE = re.compile(rb"^  predict:\r?\n(?:(?:   .*|\r?)\n)*", re.MULTILINE)


class Card(msgspec.Struct):
    """`meta` in a shared run's .dvc file: what can be known of the run without pulling it."""

    run: str
    lineage: str  # the same for this system's run on any version of the dataset
    headline: float | None
    version: str
    pages: int
    rows: Rows
    dataset: Origin
    dataset_revision: str | None
    questions: str  # the hash of the pages and the gold that it was graded on
    scorer: str
    identities: dict[str, str]
    settings_md5: str


class SharedRun(msgspec.Struct, kw_only=True):
    where: str  # a ref, a commit, a file, or RUN_CACHE
    commit: str | None = None
    md5: str  # of its settings.json
    outs: dict[str, str]  # DVC's hash of each file and folder by its name in the run, or else of ARCHIVE
    params: dict[str, Any] = {}
    pages: int = 0
    card: Card | None = None
    is_tip: bool = False  # a branch, tag or experiment has it now, and not only in its past

    def copy_to(self, folder: Path, store: Objects, names: Iterable[str] | None = None) -> bool:
        """Write all of it, or at least these parts. False if its answers are neither cached nor on the remote."""
        if ARCHIVE not in self.outs:
            copied = {name: store.copy(self.outs[name], folder / name) for name in names or self.outs}
            return all(copied.values())
        if not store.copy(self.outs[ARCHIVE], folder / ARCHIVE):
            return False
        try:
            with zipfile.ZipFile(folder / ARCHIVE) as archive:
                archive.extractall(folder)
        except zipfile.BadZipFile as error:
            raise OpbError(f"{self.where}: damaged: {error}") from None
        return True


def in_history(mentioning: str = "") -> list[SharedRun]:
    """The runs of every commit, each once, those at a tip first. With `mentioning`, only such runs, ungraded."""
    refs = git("for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname:short)").splitlines()
    tips = {line.split()[1]: line.split()[0] for line in refs if not line.endswith(("stash", "/HEAD"))}
    tips = {name: commit for name, commit in tips.items() if "/exec/" not in name and "/celery/" not in name}
    locks = zip(tips.items(), read_files([f"{commit}:./dvc.lock" for commit in tips.values()]), strict=True)
    versions = [(name, Version(commit, "dvc.lock", content)) for (name, commit), content in locks if content]
    versions += [("", version) for version in history("dvc.lock", f"{RESULTS}/*.dvc")]
    found = {run.md5: run for run in in_results()}
    for tip, (commit, path, content) in versions:
        text = _predict_stage(content, mentioning) if mentioning and path == "dvc.lock" else content
        run = text and _parse(Version(commit, path, text), tip or f"commit {commit[:7]}")
        if run and run.md5 not in found:
            found[run.md5] = msgspec.structs.replace(run, is_tip=bool(tip))
    return list(found.values())


def in_results() -> list[SharedRun]:
    """The runs that the workspace shares."""
    runs = []
    for file in sorted((paths.live_workspace() / RESULTS).glob("*.dvc")):
        where = f"{RESULTS}/{file.name}"
        if run := _parse(Version("", file.name, file.read_bytes()), where):
            runs.append(msgspec.structs.replace(run, is_tip=True))
        elif _NAMED_BY_OPB.fullmatch(file.name):
            raise OpbError(f"{where}: damaged, as by a merge conflict or an edit: restore it with git, or delete it")
    return runs


def at_commit(commit: str, where: str) -> tuple[SharedRun | None, list[SharedRun]]:
    """The run of its dvc.lock, and those that it shares."""
    listed = git("ls-tree", "--name-only", "-z", commit, f"{RESULTS}/").split("\0")
    names = ["dvc.lock", *(name for name in listed if name.endswith(".dvc"))]
    contents = zip(names, read_files([f"{commit}:./{name}" for name in names]), strict=True)
    locked, *shared = (_parse(Version(commit, name, content or b""), where) for name, content in contents)
    return locked, list(filter(None, shared))


def in_run_cache(mentioning: str) -> list[SharedRun]:
    texts = (file.read_bytes() for file in paths.dvc_cache(project_root()).glob("runs/*/*/*"))
    stages = (_load(text) for text in texts if b"opb.predict" in text and mentioning.encode() in text)
    return list(filter(None, (_from_stages(RUN_CACHE, None, stage, {}) for stage in stages)))


def _predict_stage(lock: bytes, mentioning: str) -> bytes | None:
    """A lock file cut down to that stage, since YAML is slow to parse and a history may have thousands."""
    stage = _PREDICT_STAGE.search(lock)
    return b"stages:\n" + stage[0] if stage and mentioning.encode() in stage[0] else None


def _parse(version: Version, where: str) -> SharedRun | None:
    content = _load(version.content)
    with suppress(AttributeError, LookupError, TypeError, msgspec.ValidationError):  # another tool's, or conflicted
        if version.path == "dvc.lock":
            return _from_stages(where, version.commit, content["stages"]["predict"], content["stages"].get("grade", {}))
        card, outs = msgspec.convert(content["meta"], Card), {ARCHIVE: content["outs"][0]["md5"]}
        commit = version.commit or None
        return SharedRun(where=where, commit=commit, md5=card.settings_md5, outs=outs, pages=card.pages, card=card)
    return None


def _from_stages(where: str, commit: str | None, predict: dict[str, Any], grade: dict[str, Any]) -> SharedRun | None:
    outs = predict.get("outs", [])
    md5 = next((out.get("md5") for out in outs if out["path"] == _CURRENT + SETTINGS), None)
    pages = next((out.get("nfiles", 0) for out in outs if out["path"] == _CURRENT + "records"), None)
    if not md5 or pages is None:
        return None
    if any(dep.get("md5") == md5 for dep in grade.get("deps", [])):  # else, the grades are an earlier run's
        outs = [*outs, *grade["outs"]]
    hashes = {part[1]: out["md5"] for out in outs if (part := re.fullmatch(_CURRENT + r"(\w[\w.]*)", out["path"]))}
    params = predict.get("params", {}).get("params.yaml", {})
    return SharedRun(where=where, commit=commit, md5=md5, outs=hashes, params=params, pages=pages)


def _load(text: bytes) -> Any:
    with suppress(yaml.YAMLError):
        return yaml.load(text, yaml.CSafeLoader) or {}
    return {}
