"""Find a system by name, and build it from its settings."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from opb.config import files as conf_files
from opb.errors import OpbError
from opb.systems.contract import System
from opb.util import paths, validate


def system(name: str, /, **options: Any) -> System:
    """The system of `conf/system/<name>.yaml`, with some options changed."""
    return build(conf_files.merge(settings(name), options))


def names() -> list[str]:
    return sorted({*conf_files.names("system"), *plugins()})


def settings(name: str) -> dict[str, Any]:
    if name not in conf_files.choices("system") and name in plugins():
        return plugins()[name]
    return conf_files.load("system", name)


def plugins() -> dict[str, dict[str, Any]]:
    """The settings of the systems that installed packages offer, as entry points in the group `opb.systems`."""
    from importlib.metadata import entry_points

    return {point.name: {"name": point.name, "_target_": point.value} for point in entry_points(group="opb.systems")}


def build(settings: dict[str, Any]) -> System:
    options = dict(settings)
    target = options.pop("_target_", None)
    if not target:
        raise OpbError("system._target_ is missing: it names the adapter's class")
    if "api_key" in options:
        raise OpbError(
            "system.api_key: a key is never part of a config; `opb systems` names the variable that holds it"
        )
    adapter = import_target(target)
    if not (isinstance(adapter, type) and issubclass(adapter, System)):
        raise OpbError(f"system._target_: {target} is no subclass of opb.System")
    return validate.convert(options, adapter, "system.")


def import_target(target: str) -> Any:
    """The object of a dotted name. A module in the working directory is found, as `python -m` would find it."""
    if not target.startswith("opb."):
        sys.path += [folder for folder in map(str, (Path.cwd(), paths.workspace())) if folder not in sys.path]
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise OpbError(f"cannot import {target}: {error}") from error
