"""Find a system by name, and build it from its settings."""

import os
import re
import shlex
from typing import Any

from opb.config import env
from opb.config import files as conf_files
from opb.errors import OpbError
from opb.systems import secrets
from opb.systems.contract import System
from opb.util import validate
from opb.util.imports import import_target


def system(name: str, /, **options: Any) -> System:
    """The system of `conf/system/<name>.yaml`, with some options changed."""
    return build(conf_files.resolved(conf_files.merge(conf_files.load("system", name), options), "system"))


def build(settings: dict[str, Any]) -> System:
    """The system, with the values of the environment variables that its settings refer to."""
    options = dict(settings)
    target = options.pop("_target_", None)
    if not target:
        raise OpbError("system._target_ is missing: it names the adapter's class")
    adapter = import_target(target)
    if not (isinstance(adapter, type) and issubclass(adapter, System)):
        raise OpbError(f"system._target_: {target} is no subclass of opb.System")
    _refuse_written_keys(options)
    if not env.variables_in(options):
        return validate.convert(options, adapter, "system.")

    unset = []

    def revealed(name: str, value: str | None) -> str:
        if not value:
            unset.append(name)
            return secrets.STAND_IN
        secrets.conceal(value)
        return value

    for name in env.variables_in(options):
        secrets.conceal(os.environ.get(name, ""), in_replies=False)
    public = validate.convert(env.filled_in(options, lambda name, value: secrets.STAND_IN), adapter, "system.")
    built = validate.convert(env.filled_in(_split_command(options), revealed), adapter, "system.")
    vars(built)["_secrets"] = public, unset
    return built


def without_secrets(system: System) -> System:
    """Its twin with a stand-in for each secret. Answers are keyed by that, so a new secret buys nothing again."""
    public: System = vars(system).get("_secrets", [system])[0]
    return public


def require_secrets(system: System) -> None:
    """Before the first call. Until then none is needed, so a teammate without them can reproduce a run."""
    for name in vars(system).get("_secrets", (system, []))[1]:
        raise OpbError(f"{system.name} needs the environment variable {name}")


def _refuse_written_keys(options: dict[str, Any]) -> None:
    if "api_key" in options and not env.variables_in(options["api_key"]):
        raise OpbError(
            "system.api_key: a key is never part of a config; `opb systems` names the variable that holds it"
        )
    headers = options.get("headers")
    for name, value in headers.items() if isinstance(headers, dict) else ():
        if re.search("auth|key|token", str(name), re.IGNORECASE) and not env.variables_in(value):
            raise OpbError(
                "system.headers are saved with the run, so they may hold no key: "
                f"use system.key_env, or give {name} as ${{oc.env:NAME}}"
            )


def _split_command(options: dict[str, Any]) -> dict[str, Any]:
    """A command as a list of words, so that a secret stays in its word whatever spaces or quotes it holds."""
    command = options.get("command")
    if not isinstance(command, str) or not env.variables_in(command):
        return options
    values: list[str] = []

    def marked(name: str, value: str | None) -> str:
        values.append(f"${{oc.env:{name}}}" if value is None or name in os.environ else value)
        return "\0"

    try:
        words = shlex.split(env.filled_in(command, marked))
    except ValueError as error:
        raise OpbError(f"system.command: {error}") from None
    return options | {"command": [re.sub("\0", lambda _: values.pop(0), word) for word in words]}
