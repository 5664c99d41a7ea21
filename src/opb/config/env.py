"""`${oc.env:NAME}` in a config. Where it may pass a secret it stays a reference, so that no file gets its value.

It is filled in only for the object that uses it: a system, or a scorer's options.
"""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from opb.errors import OpbError

# Under these keys of a system every variable stays a reference, whatever it is called.
PASSED_ON = ("command", "headers", "extra_body", "settings", "options", "env")
_ARGUMENTS = r"oc\.env:(?P<name>[\w.-]+)(?:,(?P<default>null|'(?:\\.|[^'\\])*'))?"
_REFERENCE = re.compile(rf"(?P<decoded>\$\{{oc\.decode:)?\$\{{{_ARGUMENTS}\}}(?(decoded)\}})")
_SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|passphrase|credentials?|cookie)\d*$"
    r"|secret|(^|_)(api_?key|access_key|auth|authorization|bearer|pass|pat|pwd|signature)(_|$)"
    r"|(^|_)(key|token)_(\d+|dev|prod|test|staging|new|old)$"
)
# Names that end as a secret's does, and choose what a model sees or says.
_SETTING_NAME = re.compile(
    r"(^|_)(eos|bos|pad|stop|end|start|image|max|sort|cache|s3|object|model|prompt|config|output|checkpoint|ckpt)"
    r"_?(key|token)$"
)
_SECRET_VALUE = re.compile(r"(sk-|hf_|AIza|gh[pousr]_|eyJ)[\w.-]{20,}")
_WORD_BEFORE = re.compile(r"([\w-]+)[\s='\":]*$")


def register() -> None:
    """Replace OmegaConf's resolvers. Any Hydra program loads opb's plugin, so other configs resolve as before."""
    from omegaconf import OmegaConf
    from omegaconf.resolvers import oc

    def env(name: str, *default: Any, _parent_: Any, _node_: Any, _root_: Any) -> Any:
        if not _stays_a_reference(name, str(_node_), _parent_, _root_):
            return oc.env(name, *default)
        return "${oc.env:" + ",".join([name, *map(_quoted, default)]) + "}"

    def decode(text: Any, _parent_: Any, _node_: Any) -> Any:
        if isinstance(text, str) and _REFERENCE.fullmatch(text):
            return f"${{oc.decode:{text}}}"
        return oc.decode(text, _parent_, _node_)

    OmegaConf.register_new_resolver("oc.env", env, replace=True)
    OmegaConf.register_new_resolver("oc.decode", decode, replace=True)


def filled_in(settings: Any, secret: Callable[[str, str | None], str], key: str = "") -> Any:
    """With each reference replaced by its value, or a secret one by `secret(name, value)`; None is an unset one."""
    if isinstance(settings, dict):
        return {name: filled_in(item, secret, str(name)) for name, item in settings.items()}
    if isinstance(settings, list):  # a list item is named by the one before it, as in [--api-key, ...]
        return [filled_in(item, secret, str(before)) for before, item in zip([key, *settings], settings, strict=False)]
    if not isinstance(settings, str):
        return settings

    def value_of(match: re.Match[str]) -> Any:
        name, default = match["name"], match["default"]
        value = os.environ.get(name, default and _decoded(default))
        before = _WORD_BEFORE.search(settings[max(0, match.start() - 100) : match.start()])
        if value is None and default:
            return None
        is_secret = _names_a_secret(name, key, before[1] if before else "") or _SECRET_VALUE.fullmatch(value or "")
        if is_secret and not (whole and key.endswith("url")):  # another address is another server
            value = secret(name, value)
        elif value is None:
            raise OpbError(f"the config needs the environment variable {name}")
        return _decoded(value) if match["decoded"] else value

    whole = _REFERENCE.fullmatch(settings)
    return value_of(whole) if whole else _REFERENCE.sub(lambda match: str(value_of(match)), settings)


def revealed(settings: Any) -> Any:
    """With every reference filled in."""

    def required(name: str, value: str | None) -> str:
        if value is None:
            raise OpbError(f"the config needs the environment variable {name}")
        return value

    return filled_in(settings, required)


def variables_in(settings: Any) -> list[str]:
    return [match["name"] for text in _texts(settings) for match in _REFERENCE.finditer(text)]


def _names_a_secret(*names: str) -> bool:
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name[-100:]).lower().strip("_") for name in names)
    return any(_SECRET_NAME.search(word) and not _SETTING_NAME.search(word) for word in words)


def _stays_a_reference(name: str, text: str, parent: Any, root: Any) -> bool:
    """`text` is the value in which the variable stands, and `parent` the dict or list that holds that."""
    from omegaconf import OmegaConf

    if not OmegaConf.is_dict(root) or not {"system", "scorer_options", "budget_usd"} <= set(root.keys()):
        return False
    groups = [root[key] for key in ("system", "scorer_options") if not OmegaConf.is_interpolation(root, key)]
    if not any(_holds(group, parent) for group in groups):
        return False
    whole: Any = OmegaConf.to_container(root)
    passed_on = [whole["system"].get(key) for key in PASSED_ON] if isinstance(whole["system"], dict) else []
    siblings = OmegaConf.to_container(parent)
    keys = [str(key) for key, value in siblings.items() if value == text] if isinstance(siblings, dict) else []
    return text in _texts(passed_on) or _names_a_secret(name, *keys)


def _holds(node: Any, wanted: Any) -> bool:
    from omegaconf import OmegaConf

    if not OmegaConf.is_config(node):
        return False
    items: Any = OmegaConf.to_container(node)
    inner = items.items() if isinstance(items, dict) else enumerate(items)
    return node is wanted or any(_holds(node[key], wanted) for key, item in inner if isinstance(item, dict | list))


def _texts(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict | list):
        for item in settings.values() if isinstance(settings, dict) else settings:
            yield from _texts(item)
    elif isinstance(settings, str):
        yield settings


def _quoted(default: Any) -> str:
    return "null" if default is None else "'" + re.sub(r"(\\*)('|$)", _escaped, str(default)) + "'"


def _escaped(match: re.Match[str]) -> str:
    """OmegaConf takes a backslash as it stands, unless a quote follows."""
    return 2 * match[1] + (match[2] and "\\'")


def _decoded(text: str) -> Any:
    """Text as OmegaConf reads it: a number, a list, a quoted string."""
    from omegaconf import OmegaConf

    node = OmegaConf.create({"text": text, "value": "${oc.decode:${text}}"})
    return OmegaConf.to_container(node, resolve=True)["value"]  # type: ignore[index, call-overload]
