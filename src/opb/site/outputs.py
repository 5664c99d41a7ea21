"""A parser's output and its verdicts, made fit to publish."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from opb.errors import OpbError
from opb.runs.outputs import Source

MAX_SHOWN = 600_000  # characters of one output
EXPLANATIONS = ("why", "place", "equations", "pairs")  # what a line may say of its verdict

# A failed request's message may name an endpoint, a path or a key, and so may the address of an image in an output.
_FAILURE_MESSAGE = re.compile(r"(?<=\)): .*", re.DOTALL)
_ADDRESS = re.compile(r"""src=(?P<html>"[^"]*+"|'[^']*+'|[^\s>]++)|!\[[^\[\]]*+\]\((?P<markdown>[^()]*+)\)""")
_IN_ITS_PLACE = {"html": '"…"', "markdown": "…"}


class _Block(msgspec.Struct):
    label: str
    bbox: tuple[float, float, float, float]


def shown(source: Source | None, lines: Mapping[int, Mapping[str, Any]]) -> dict[str, Any]:
    """The sound parts of a prediction, and under `verdicts` what each line says, by its test's number on the page."""
    verdicts = {
        number: _explanation(line) for number, line in lines.items() if line["result"] == "fail" or "pairs" in line
    }
    output: dict[str, Any] = {"verdicts": verdicts}
    with suppress(OpbError, msgspec.ValidationError):
        outputs = source.read().outputs if source else {}
        for form in ("html", "markdown"):
            if isinstance(text := outputs.get(form), str):
                places = [said["place"] for said in verdicts.values() if said.get("place", {}).get("output") == form]
                text = _without_addresses(text, places)
                output[form] = text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + "\n[cut short for the report]"
        output["blocks"] = [[b.label, *b.bbox] for b in msgspec.convert(outputs.get("blocks", []), list[_Block])]
    return output


def public_reason(why: str) -> str:
    return _FAILURE_MESSAGE.sub("", why) if why.startswith("the page failed") else why


def _explanation(line: Mapping[str, Any]) -> dict[str, Any]:
    said = {key: line[key] for key in EXPLANATIONS if line.get(key)}
    if "why" in said:
        said["why"] = public_reason(said["why"])
    if "place" in said:
        said["place"] = dict(said["place"])  # it is about to be moved
    if "pairs" in said:
        sides = ("wanted", "found")
        said["pairs"] = [pair | {side: _without_addresses(pair[side], []) for side in sides} for pair in said["pairs"]]
    return said


def _without_addresses(text: str, places: list[dict[str, Any]]) -> str:
    """Also moves `places`, so that each marks what it did before."""
    pieces, done, lost = [], 0, 0
    for found in _ADDRESS.finditer(text):
        form = found.lastgroup or ""
        (start, end), instead = found.span(form), _IN_ITS_PLACE[form]
        pieces += [text[done:start], instead]
        shorter = end - start - len(instead)
        for place in places:
            for edge in ("start", "end"):
                if place[edge] > start - lost:
                    place[edge] = max(start - lost, place[edge] - shorter)
        done, lost = end, lost + shorter
    return "".join(pieces) + text[done:]
