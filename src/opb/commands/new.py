"""`opb new`: a workspace in which DVC works as it does in opb's own checkout."""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from opb.commands.params import write_params
from opb.errors import OpbError
from opb.util import paths

IGNORED = "__pycache__/\n/.venv/\n/dvc_plots/\n/data/index/\n/runs/\n/board/\n"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    folder: Path = args.folder
    if folder.exists() and any(path.name != ".venv" for path in folder.iterdir()):
        raise OpbError(f"{folder} is not empty")
    if not shutil.which("git"):
        raise OpbError("a workspace needs git, which is not on PATH")
    for name in ("conf", "data/sample"):
        shutil.copytree(paths.shipped() / name, folder / name, copy_function=shutil.copyfile)
    shutil.copyfile(paths.shipped() / "dvc.yaml", folder / "dvc.yaml")
    (folder / ".gitignore").write_text(IGNORED)
    (folder / ".gitattributes").write_text("data/** -text\n")  # a changed line end would be a changed page
    with contextlib.chdir(folder):
        write_params([])
        _call("git", "init")
        _call(sys.executable, "-m", "dvc", "init")
        from dvc.config import Config

        with Config(".dvc").edit() as settings:
            settings["core"] |= {"analytics": False, "check_update": False}
            settings["hydra"] = {"enabled": True}
        _call("git", "add", "--all")
        # Experiments need a first commit, even from someone who has not yet told git their name.
        has_name = subprocess.run(["git", "var", "GIT_COMMITTER_IDENT"], capture_output=True).returncode == 0
        identity = [] if has_name else ["-c", "user.name=opb", "-c", "user.email=opb@localhost"]
        _call("git", *identity, "commit", "--message", "Start an opb workspace")
    print(f"Made a workspace. Next: cd {folder} && dvc repro")


def _call(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"DVC_NO_ANALYTICS": "1"})
    if done.returncode:
        raise OpbError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
