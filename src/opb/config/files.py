"""The files under conf/. A system's or a dataset's file is read with `load`, and filled in with `resolved`.

Hydra, which is slow to import, only applies overrides. DVC composes with Hydra alone, so tests hold the two alike.
"""

import os
import re
from functools import reduce
from pathlib import Path
from typing import Any, cast

import yaml

from opb.config import env
from opb.errors import OpbError
from opb.util import paths
from opb.util.validate import suggest

GROUPS = ("system", "dataset")


class _Loader(yaml.CSafeLoader):
    """A page id such as 007 is text, not an octal number."""

    def construct_yaml_int(self, node: yaml.ScalarNode) -> Any:
        return node.value if re.match(r"0\d", node.value) else super().construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


def choices(group: str) -> dict[str, Path]:
    """A group's files by name, the workspace's hiding the shipped ones. Those named `_...` only serve as bases."""
    return {file.stem: file for folder in paths.conf_dirs()[::-1] for file in sorted((folder / group).glob("*.yaml"))}


def names(group: str) -> list[str]:
    own = (name for name in choices(group) if not name.startswith("_"))
    return sorted({*own, *plugins()} if group == "system" else own)


def preset_groups() -> list[str]:
    """The user's own groups, such as `experiment` for conf/experiment/nightly.yaml."""
    return sorted({file.parent.name for conf in paths.conf_dirs() for file in conf.glob("*/*.yaml")} - set(GROUPS))


def plugins() -> dict[str, dict[str, Any]]:
    """The settings of the systems that installed packages offer, as entry points in the group `opb.systems`."""
    from importlib.metadata import entry_points

    return {point.name: {"name": point.name, "_target_": point.value} for point in entry_points(group="opb.systems")}


def load(group: str, name: str, within: tuple[str, ...] = ()) -> dict[str, Any]:
    """A config's settings, merged with those that its `defaults` list names, in the order that Hydra merges them."""
    files = (folder / group / f"{name}.yaml" for folder in paths.conf_dirs() if not re.search(r"[/\\]", name))
    file = next(filter(os.path.isfile, files), None)
    if file is None:
        if group == "system" and name in plugins():
            return plugins()[name]
        raise unknown(group, name, names(group))
    if name in within:
        raise OpbError(f"{file}: its `defaults` lead back to itself; give your config a name of its own")
    own = read_yaml(file)
    bases = own.pop("defaults", [])
    if not isinstance(bases, list) or not all(isinstance(base, str) for base in bases):
        raise OpbError(f"{file}: `defaults` must be a list of names, such as [liteparse, _self_]")
    if "name" not in own and not within:
        raise OpbError(f"{file}: add the line `name: {name}`")
    order = (base.removesuffix(".yaml") for base in dict.fromkeys([*bases, "_self_"]))
    return reduce(merge, (own if base == "_self_" else load(group, base, (*within, name)) for base in order))


def resolved(settings: dict[str, Any], group: str | None = None) -> dict[str, Any]:
    """With every `${...}` filled in, but for secrets. `group` is where in the whole config these settings stand."""
    if "${" not in repr(settings):
        return settings
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    env.register()
    try:
        node = OmegaConf.create(root() | {group: settings})[group] if group else OmegaConf.create(settings)
        return cast(dict[str, Any], OmegaConf.to_container(node, resolve=True))
    except OmegaConfBaseException as error:
        raise OpbError(f"config: {str(error).splitlines()[0]}") from None


def unknown(group: str, name: str, known: list[str]) -> OpbError:
    if (misnamed := paths.conf_dirs()[0] / group / f"{name[:100]}.yml").exists():
        return OpbError(f"{misnamed}: Hydra reads only names that end in .yaml")
    return OpbError(f"unknown {group} {name}: {suggest(name, known)}")


def root() -> dict[str, Any]:
    """conf/config.yaml: the workspace's, laid over the shipped one."""
    files = (folder / "config.yaml" for folder in paths.conf_dirs()[::-1])
    return reduce(merge, (read_yaml(file) for file in files if file.is_file()))


def read_yaml(file: Path) -> dict[str, Any]:
    try:
        settings = yaml.load(file.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise OpbError(f"{file}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise OpbError(f"{file}: expected `key: value` lines")
    return settings


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """As Hydra merges: mappings key by key, anything else replaced."""
    nested = {
        key: merge(base[key], value)
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | over | nested
