"""Where things are: the workspace, the files that ship with opb, and the user's store and cache."""

import os
import re
from pathlib import Path

import platformdirs


def workspace() -> Path:
    """The user's folder. Temporary and queued experiments run elsewhere, and DVC_ROOT leads back to it."""
    return Path(os.environ.get("DVC_ROOT") or Path.cwd())


def resolve(path: str | Path) -> Path:
    return workspace() / Path(path).expanduser()


def shipped() -> Path:
    """The folder with conf/, dvc.yaml, serve/ and the sample: inside an installed package, else the checkout."""
    package = Path(__file__).parents[1]
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def conf_dirs() -> list[Path]:
    """The folders of configs, the first taking precedence."""
    own, builtin = Path.cwd() / "conf", shipped() / "conf"
    keys = _top_keys(own / "config.yaml")
    is_ours = 2 * len(keys & _top_keys(builtin / "config.yaml")) > len(keys) or not keys  # many projects have a conf/
    return [own, builtin] if own.is_dir() and is_ours and own != builtin else [builtin]


def _top_keys(file: Path) -> set[str]:
    text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    return set(re.findall(r"^(?:\s*- )?(?!defaults)(\w+) *:", text, re.MULTILINE))


def store_dir() -> Path:
    """Outside the workspace by default, where `git clean` cannot take paid answers with it."""
    return resolve(os.environ.get("OPB_STORE") or platformdirs.user_data_path("opb") / "answers")


def cache_dir() -> Path:
    """For what can be computed again."""
    return resolve(os.environ.get("OPB_CACHE") or platformdirs.user_cache_path("opb"))
