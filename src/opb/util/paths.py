"""Where things are: the workspace, the files that ship with opb, and the user's store and cache."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Any

import platformdirs


def workspace() -> Path:
    """The folder that a run reads from. For a queued or temporary experiment, that is its own snapshot."""
    return Path.cwd()


def live_workspace() -> Path:
    """The user's own folder, which outlasts an experiment's snapshot. It holds the kept runs."""
    here, root = Path.cwd(), Path(os.environ.get("DVC_ROOT", "")).resolve()
    if not here.is_relative_to(root / ".dvc" / "tmp"):
        return here
    return root / here.relative_to(dvc_root(here) or here)


def dvc_root(path: Path) -> Path | None:
    """The top of the DVC project in which a path lies."""
    return next((folder for folder in (path, *path.parents) if (folder / ".dvc").is_dir()), None)


def dvc_settings(root: Path) -> dict[str, Any]:
    """A project's config, with the user's and the machine's."""
    from dvc.config import Config

    return dict(Config(str(root / ".dvc")))


def dvc_cache(root: Path) -> Path:
    return Path(dvc_settings(root)["cache"].get("dir") or root / ".dvc" / "cache").resolve()


def resolve(path: str | Path) -> Path:
    """A path from a config. In an experiment's snapshot, one that leads into the workspace leads into the snapshot."""
    here, live, path = workspace(), live_workspace(), Path(path).expanduser()
    if here == live or ((here / path).is_relative_to(here) and ".." not in path.parts):
        return _as_spelt_on_disk(here / path)
    meant = Path(os.path.normpath(live / path))
    return _as_spelt_on_disk(here / meant.relative_to(live) if meant.is_relative_to(live) else meant)


def _as_spelt_on_disk(path: Path) -> Path:
    """A typed ü is one character, and macOS saves it as two."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    parent = _as_spelt_on_disk(path.parent)
    spellings = (parent / unicodedata.normalize(form, path.name) for form in ("NFC", "NFD"))
    return next(filter(os.path.lexists, spellings), parent / path.name)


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
    return _lasting(os.environ.get("OPB_STORE") or platformdirs.user_data_path("opb") / "answers")


def cache_dir() -> Path:
    """For what can be computed again."""
    return _lasting(os.environ.get("OPB_CACHE") or platformdirs.user_cache_path("opb"))


def _lasting(path: str | Path) -> Path:
    path = Path(path).expanduser()
    return path if path.is_absolute() else live_workspace() / path
