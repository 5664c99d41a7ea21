"""Making a workspace, and bringing an earlier release's up to date."""

import contextlib
import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from opb.config import loader as config
from opb.config import stamp
from opb.config.dataset_dep import dataset_dep
from opb.config.files import read_yaml
from opb.errors import OpbError
from opb.pipeline.dvc import dvc
from opb.pipeline.keeping import PIN
from opb.systems import catalog
from opb.util import paths
from opb.util.files import write_atomic

IGNORED = "__pycache__/\n/.venv/\n/dvc_plots/\n/data/index/\n/runs/\n/board/\n"
PIPELINE, PARAMS, ROOT_CONFIG = Path("dvc.yaml"), Path("params.yaml"), Path("conf/config.yaml")


def create(folder: Path) -> None:
    if folder.exists() and any(path.name != ".venv" for path in folder.iterdir()):
        raise OpbError(f"{folder} is not empty")
    if not shutil.which("git"):
        raise OpbError("a workspace needs git, which is not on PATH")
    for name in ("conf", "data/sample"):
        shutil.copytree(paths.shipped() / name, folder / name, copy_function=shutil.copyfile)
    shutil.copyfile(paths.shipped() / PIPELINE, folder / PIPELINE)
    (folder / PIN).write_text(_requirement())
    (folder / ".gitignore").write_text(IGNORED)
    (folder / ".gitattributes").write_text("data/** -text\n")  # a changed line end would be a changed page
    with contextlib.chdir(folder):
        write_params([])
        _git("init")
        dvc("init")
        from dvc.config import Config

        with Config(".dvc").edit() as settings:
            settings["core"] |= {"analytics": False, "check_update": False}
            settings["hydra"] = {"enabled": True}
        _git("add", "--all")
        # Experiments need a first commit, even from someone who has not yet told git their name.
        has_name = subprocess.run(["git", "var", "GIT_COMMITTER_IDENT"], capture_output=True).returncode == 0
        identity = [] if has_name else ["-c", "user.name=opb", "-c", "user.email=opb@localhost"]
        _git(*identity, "commit", "--message", "Start an opb workspace")


def write_params(overrides: Sequence[str]) -> None:
    from omegaconf import OmegaConf

    settings = config.compose(overrides)
    catalog.build(config.from_settings(settings).system)
    write_atomic(PARAMS, OmegaConf.to_yaml(settings).encode())


def migrate() -> list[Path]:
    """Add the dataset as a dependency, and pin this version. Returns the files that changed."""
    files = (PIPELINE, PARAMS, ROOT_CONFIG, Path(PIN))
    before = {file: file.read_text("utf-8-sig") if file.exists() else "" for file in files}
    after, params = dict(before), read_yaml(PARAMS)
    was_current = _is_composed(params)
    if "dataset_dep" not in before[PIPELINE]:
        after[PIPELINE] = _with_dataset_dep(before[PIPELINE])
    if "dataset_dep" not in before[ROOT_CONFIG] and before[ROOT_CONFIG]:
        after[ROOT_CONFIG] = _with_line(before[ROOT_CONFIG], "dataset_dep: ${opb_dep:${dataset.path}}\n")
    if "dataset_dep" not in params:
        after[PARAMS] = _with_line(before[PARAMS], f"dataset_dep: {dataset_dep(params['dataset']['path'])!r}\n")
    after[Path(PIN)] = _with_line(re.sub(r"(?m)^opb(?![\w.-]).*\n?", "", before[Path(PIN)]), _requirement())
    for file in reversed(files):  # dvc.yaml last, since it needs the others
        if file == PARAMS and was_current:  # the line just added to conf/ is no edit that params.yaml has missed
            after[file] = after[file].replace(params["composed_from"], stamp.renewed(params["composed_from"]))
        if after[file] != before[file]:
            write_atomic(file, after[file].encode())
    return [file for file in files if after[file] != before[file]]


def _is_composed(params: dict[str, object]) -> bool:
    return "composed_from" in params and stamp.renewed(str(params["composed_from"])) == params["composed_from"]


def _with_dataset_dep(pipeline: str) -> str:
    fetch = read_yaml(PIPELINE).get("stages", {}).get("fetch", {})
    added, count = re.subn(r"(?m)^( +)cmd:.*opb\.fetch.*\n", r'\g<0>\1deps: ["${dataset_dep}"]\n', pipeline)
    if count != 1 or "deps" in fetch:
        raise OpbError(f'{PIPELINE} has been edited: add "${{dataset_dep}}" to the deps of fetch, and run this again')
    return added


def _with_line(text: str, line: str) -> str:
    return (text.rstrip("\n") + "\n" if text else "") + line


def _requirement() -> str:
    """This very opb: its commit if it was installed from git, else its version."""
    package = distribution("opb")
    source = json.loads(package.read_text("direct_url.json") or "{}")
    if vcs := source.get("vcs_info"):
        return f"opb @ {vcs['vcs']}+{source['url']}@{vcs['commit_id']}  # {package.version}\n"
    return f"opb=={package.version}\n"


def _git(*arguments: str) -> None:
    done = subprocess.run(["git", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise OpbError(f"`git {' '.join(arguments)}` failed: {done.stderr.strip()}")
