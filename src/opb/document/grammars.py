"""The grammars in which models write a page. Each reader splits a reply into parts, in reading order."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

import msgspec

from opb.document import doctags, loose_json
from opb.document.parts import Part

TAGS = """a b blockquote body br caption chem code col colgroup del div em figcaption figure h[1-6] hr html i img input
    ins label li mark math ol option p pre s section select small span strong sub sup table tbody td textarea tfoot th
    thead tr u ul"""
# Only what is shaped like a tag is one, so that the `<` of `$a<b$` stays text.
ATTRIBUTE = r"""[\w-]++=(?:"[^"]{0,5000}+"|'[^']{0,5000}+'|[^\s<>"']++)|checked|disabled|display|selected"""
TAG = re.compile(rf"<(?P<closes>/)?(?P<name>{'|'.join(TAGS.split())})(?:\s++(?:{ATTRIBUTE}))*+\s*+/?>", re.IGNORECASE)
OPENS_BLOCK = re.compile(r"\sdata-(?:bbox|label)=")
WRAPPING = re.compile(r"```\w*|</?(?:html|body|div)\b[^<>]*+>|<!doctype html>", re.IGNORECASE)
TAG_LABELS = {f"h{level}": "heading" for level in range(1, 7)} | {
    **dict.fromkeys(("li", "ol", "ul"), "list"),
    **{"table": "table", "img": "image", "pre": "code"},
}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-?\d+)?")
# What a cut reply may end with: the beginning of a marker.
MARKER_STUB = re.compile(
    r"(?:<(?:\|ref\||\|det\||BLOCK|MERGE)>[^\n]*+|!\[[\w +-]*+(?:\]\(?[\d\s,]*+)?|\n!|\[[\d\s,，]*+)\Z"
)


class Grammar(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a model writes its reply."""

    reader: Literal["div", "json", "marker", "markdown", "doctags", "doclang"]
    frame: float | None = 1000  # what a box is divided by; None for pixels
    marker: str = (
        ""  # what opens a block: a pattern with the groups `label`, `box` and, if it has them, `level`, `joins`
    )
    fields: tuple[str, str, str] = ("category", "bbox", "text")  # a JSON block's label, box and text
    labels: dict[str, str | None] = {}  # laid over the shared table
    rewrite: list[tuple[str, str]] = []  # patterns in the text, and their replacements

    def __post_init__(self) -> None:
        try:
            groups = re.compile(self.marker).groupindex
            for pattern, replacement in self.rewrite:
                re.sub(pattern, replacement, "")
        except re.error as error:
            raise ValueError(f"{error.pattern!r} is no valid pattern: {error}") from None
        if self.reader == "marker" and not {"label", "box"} <= set(groups):
            raise ValueError("the marker needs the groups `label` and `box`")


def read_divs(text: str, grammar: Grammar) -> Iterator[Part]:
    """HTML in which the outermost elements with a box or a label are the blocks."""
    tags = list(TAG.finditer(text))
    closers = _closers(tags)
    openers = [tag for tag in tags if not tag["closes"] and OPENS_BLOCK.search(tag[0])]
    labelled = (tag.start() for tag in openers if _written_label(tag))
    done = 0
    for tag in openers:
        if tag.start() < done:
            continue
        yield Part(WRAPPING.sub("", text[done : tag.start()]), (done, tag.start()))
        name, closer = tag["name"].lower(), closers.get(tag.start())
        if closer:
            start, end, done = tag.end(), closer.start(), closer.end()
        else:  # left open: it ends where the next block begins
            start = tag.end()
            end = done = next((place for place in labelled if place >= start), len(text))
        if name != "div":
            start, end = tag.start(), done
        label = _written_label(tag) or TAG_LABELS.get(name, "text")
        content = text[start:end] if closer else text[start:end].rstrip().removesuffix("```")
        yield Part(content, (start, end), label, _attribute(tag[0], "data-bbox"), open=not closer)
    if done < len(text):
        yield Part(WRAPPING.sub("", text[done:]), (done, len(text)), open=True)


def read_json(text: str, grammar: Grammar) -> Iterator[Part]:
    """The objects of a JSON array, which need not be valid or whole. A reply that is no array is Markdown."""
    found = False
    for fields, start, source, whole in loose_json.objects(text):
        if any(name in fields for name in grammar.fields):
            found = True
            part = record_part(fields, grammar)
            if value := re.search(rf'"{re.escape(grammar.fields[2])}"\s*:\s*"((?:[^"\\]++|\\.)*+)', source):
                part.span = (start + value.start(1), start + value.end(1))
            part.open = not whole
            if whole or part.content:
                yield part
    if not found and not loose_json.NOTHING.fullmatch(text):
        yield from read_markdown(text, grammar)


def read_markers(text: str, grammar: Grammar) -> Iterator[Part]:
    """Markdown in which each block runs from its marker to the next."""
    markers = list(re.finditer(grammar.marker, text))
    stub = MARKER_STUB.search(text, max(markers[-1].end() if markers else 0, len(text) - 200))
    ends = [marker.start() for marker in markers] + [stub.start() if stub else len(text)]
    parts = [Part(text[: ends[0]], (0, ends[0]))]
    for marker, end in zip(markers, ends[1:], strict=True):
        groups = marker.groupdict()
        level = re.search(r"[1-6]", groups.get("level") or "")
        part = Part(text[marker.end() : end], (marker.end(), end), groups["label"], groups["box"])
        part.level, part.joins = level and int(level[0]), bool(groups.get("joins"))
        parts.append(part)
    parts[-1].open = True
    return _tables_in_their_own_blocks(parts)


def _tables_in_their_own_blocks(parts: list[Part]) -> Iterator[Part]:
    """DeepSeek-OCR writes the markers of a table, its caption and its note, and only then the table."""
    waiting = None
    for part in parts:
        if part.label == "table" and not part.content.strip():
            yield from [waiting] if waiting else []
            waiting = part
        elif waiting and (part.label or "").startswith("table_") and (at := part.content.find("<table")) >= 0:
            start, end = part.span
            yield replace(part, content=part.content[:at], span=(start, start + at), open=False)
            yield replace(waiting, content=part.content[at:], span=(start + at, end), open=part.open)
            waiting = None
        else:
            if waiting and not (part.label or "").startswith("table_"):
                yield waiting
                waiting = None
            yield part
    yield from [waiting] if waiting else []


def read_markdown(text: str, grammar: Grammar) -> Iterator[Part]:
    yield Part(text, open=True)


READERS: dict[str, Callable[[str, Grammar], Iterator[Part]]] = {
    "div": read_divs,
    "json": read_json,
    "marker": read_markers,
    "markdown": read_markdown,
    "doctags": lambda text, grammar: doctags.read_doctags(text),
    "doclang": lambda text, grammar: doctags.read_doclang(text),
}
GIVE_HTML = ("div", "doctags", "doclang")  # the others' parts are Markdown


def record_part(record: dict[str, Any], grammar: Grammar) -> Part:
    label, box, content = map(record.get, grammar.fields)
    return Part(str(content or ""), label=str(label or "text"), box=box)


def boxes(written: Any) -> list[list[float]]:
    """From `[1, 2, 3, 4]`, `1 2 3 4`, a list of such boxes, or the corners `(1,2),(3,2),(3,4),(1,4)`."""
    groups = [numbers for piece in re.split(r"[\])]", str(written)) if (numbers := NUMBER.findall(piece))]
    if all(len(group) == 2 for group in groups):
        return [[float(number) for group in groups for number in group]]
    return [[float(number) for number in group[:4]] for group in groups]


def _closers(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """Each element's closing tag, by where it opens. An image closes itself."""
    unclosed: dict[str, list[int]] = {}
    closers = {}
    for tag in tags:
        name = tag["name"].lower()
        if not tag["closes"]:
            unclosed.setdefault(name, []).append(tag.start())
        if (tag["closes"] or name == "img") and unclosed.get(name):
            closers[unclosed[name].pop()] = tag
    return closers


def _written_label(tag: re.Match[str]) -> str | None:
    return _attribute(tag[0], "data-label") or _attribute(tag[0], "class") if tag["name"].lower() == "div" else None


def _attribute(tag: str, name: str) -> str | None:
    value = re.search(rf"""\s{name}=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag)
    return value[value.lastindex or 0] if value else None
