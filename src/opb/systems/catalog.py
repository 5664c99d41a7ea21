"""Find a system by name, and build it from its settings."""

from typing import Any

from opb.config import files as conf_files
from opb.errors import OpbError
from opb.systems.contract import System
from opb.util import validate
from opb.util.imports import import_target


def system(name: str, /, **options: Any) -> System:
    """The system of `conf/system/<name>.yaml`, with some options changed."""
    return build(conf_files.resolved(conf_files.merge(conf_files.load("system", name), options), "system"))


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
