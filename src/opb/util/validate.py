"""Turn settings that a user typed into typed records, naming the nearest valid word for a wrong one."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
import msgspec.inspect

from opb.errors import OpbError

T = TypeVar("T")


def suggest(word: str, valid: Iterable[str]) -> str:
    """The end of an error message about `word`."""
    choices = sorted(valid)
    nearest = difflib.get_close_matches(word, choices, n=1, cutoff=0.5)
    listed = ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")
    return f"did you mean {nearest[0]}?" if nearest else f"choose from {listed}"


def convert(settings: Any, kind: type[T], prefix: str = "") -> T:
    """`settings` as a `kind`. `prefix` is where they stand in the config, such as `system.`."""
    try:
        return msgspec.convert(settings, kind, strict=False)  # so that "900" and 1e3 are numbers
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        path = place.rstrip("`")
        expected = _type_at(kind, path)
        if (unknown := re.search(r"unknown field `(.*)`", problem)) and hasattr(expected, "fields"):
            parent = prefix + (f"{path}." if path else "")
            keys = (parent + field.name for field in expected.fields)
            raise OpbError(f"unknown key {parent}{unknown[1]}: {suggest(parent + unknown[1], keys)}") from None
        if (wrong := re.search(r"Invalid enum value '(.*)'", problem)) and hasattr(expected, "values"):
            problem = f"{wrong[1]!r} is no valid value: {suggest(wrong[1], map(str, expected.values))}"
        raise OpbError(f"{(prefix + path).rstrip('.') or 'config'}: {problem}") from None


def _type_at(kind: type, path: str) -> Any:
    """The description of the field at a dotted path, or None if the path leaves the typed records."""
    found: Any = msgspec.inspect.type_info(kind)
    for name in filter(None, path.split(".")):
        found = next((field.type for field in getattr(found, "fields", ()) if field.name == name), None)
        if isinstance(found, msgspec.inspect.UnionType):
            found = found.types[0]
    return found
