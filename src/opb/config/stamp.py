"""`composed_from` in params.yaml. `dvc repro` never reads conf/, and this lets it notice an edit there.

gemini, sample, 65e1c60b2098                      the system, the dataset, and a hash of what composing read
gemini, sample, 0b7f31c9aa52 experiment=nightly   the same, with presets
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from opb.config import files as conf_files
from opb.errors import OpbError
from opb.util import paths
from opb.util.hashing import digest


def stamp(system: object, dataset: object, overrides: Iterable[str] = ()) -> str:
    """Hydra does not tell which files it chose, so presets are those that the overrides or a `defaults` list name."""
    root = _own_root()
    used = _presets_named([*overrides, repr(root.get("defaults"))])
    read = [root, *_settings_named("system", str(system)), *_settings_named("dataset", str(dataset))]
    read += map(conf_files.read_yaml, used.values())
    return " ".join([f"{system}, {dataset}, {digest(repr(read))[:12]}", *used])


def renewed(composed_from: str) -> str:
    """The stamp that the same choices would get now."""
    return stamp(*_choices(composed_from))


def check(composed_from: str, params: Path) -> None:
    if composed_from != renewed(composed_from):
        system, dataset, presets = _choices(composed_from)
        choices = [f"+{preset}" for preset in presets] or [f"system={system}", f"dataset={dataset}"]
        raise OpbError(
            f"conf/ has changed since {params} was composed, and `dvc repro` reads only {params}. Compose it again, "
            f"adding any overrides that you want to keep: opb params {' '.join(choices)}"
        )


def _choices(composed_from: str) -> tuple[str, str, list[str]]:
    system, dataset, rest = ["", "", *composed_from.rsplit(", ", 2)][-3:]
    return system, dataset, rest.split()[1:]


def _own_root() -> dict[str, Any]:
    """Without the keys that a later opb adds to the shipped file, which are no edit of the user's."""
    return conf_files.read_yaml(next(file for conf in paths.conf_dirs() if (file := conf / "config.yaml").is_file()))


def _presets_named(texts: Sequence[str]) -> dict[str, Path]:
    """By `group=name`, with the presets that they build on."""
    files = {
        f"{group}={name}": file
        for group in conf_files.preset_groups()
        for name, file in conf_files.choices(group).items()
    }
    used: dict[str, Path] = {}
    unread = [set(re.split(r"[\s=,:@/'\"\[\]{}()+]+", text)) for text in texts]
    while unread:
        words = unread.pop()
        for choice, file in files.items():
            if choice not in used and words >= {file.parent.name, file.stem}:
                used[choice] = file
                bases = repr(conf_files.read_yaml(file).get("defaults")).replace(".yaml", "")
                unread.append({file.parent.name, *re.findall(r"[\w.-]+", bases)})
    return dict(sorted(used.items()))


def _settings_named(group: str, name: str) -> list[dict[str, Any]]:
    """Those with this `name`, or all of the group if an override gave the name."""
    has_name = re.compile(rf"^name: *['\"]?{re.escape(name)}['\"]?\s", re.MULTILINE)
    files = conf_files.choices(group)
    stems = [stem for stem, file in files.items() if has_name.search(file.read_text("utf-8-sig", "replace"))]
    return [conf_files.load(group, stem) for stem in stems or conf_files.names(group)]
