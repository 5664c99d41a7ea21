"""A table's HTML in the official normal form, and as the tree that TEDS compares."""

import html
import re
import unicodedata
from functools import lru_cache

from opb.scorers.omnidocbench.teds import Tree

_TAG = re.compile(r"""<(?:(/?)([a-zA-Z][^\s/<>]*+)((?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)>|!--[^<>]*+>)""")
# Entities are decoded by then, so the `<x<2</td>` of a cell that said `1<x<2` is a tag.
_NORMAL_TAG = re.compile(r"<(?:(/?)([a-zA-Z][a-zA-Z0-9:._-]*+)([^>]*+)>|!--[^>]*+>)")
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_EMPTY_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_UNWRAPPED = {"thead", "tbody", "span"}
_DROPPED = re.compile(
    r' (?:style|height|width|align|class)="[^"]*+"|<colgroup>(?:(?!</?colgroup>).)*+</colgroup>',
)
_BARE_TAGS = re.compile("</?(?:sup|sub|div|p)>")

_COMMANDS = dict(
    zip(
        "alpha beta gamma delta epsilon varepsilon eta theta lambda mu pi rho sigma tau phi varphi omega Delta "  # noqa: SIM905
        "times pm mp partial emptyset varnothing sim checkmark xmark surd % # & _".split(),
        "αβγδεεηθλμπρστφφωΔ×±∓∂∅∅~√×√%#&_",
        strict=True,
    )
)
_COMMAND = re.compile(rf"\\({'|'.join(_COMMANDS)})")
_SIGNS = str.maketrans(dict.fromkeys("✓✔☑✅", "√") | dict.fromkeys("✗✘✕✖❌☒╳⨯", "×") | {"\u200b": ""})
_ALL_MATH = re.compile(r"\$\$([^<>$]{1,128})\$\$|\$([^<>$]{1,128})\$|\\\(([^<>$]{1,128})\\\)|\\\[([^<>$]{1,128})\\\]")

# The open elements that a start tag ends, as libxml2 has it.
_ENDS = {
    "td": {"td", "p", "a", "font", "b", "i", "u"},
    "tr": {"tr", "td", "caption", "col", "colgroup", "p"},
    "tfoot": {"tr", "td", "caption", "col", "colgroup", "p"},
}


def normal_table(table: str) -> str:
    """The tags balanced and stripped of styles, and the text of each cell in one spelling."""
    pieces: list[str] = []
    opened: list[str] = []
    counts: dict[str, int] = {}
    done = 0
    for tag in _TAG.finditer(table):
        if done < tag.start() and not counts.get("math"):
            text = table[done : tag.start()]
            pieces.append(_cell_text(text) if counts.get("td") or counts.get("th") else html.unescape(text))
        done = tag.end()
        closing, name, attributes = tag.groups()
        name = name and name.lower()
        if not name:
            pieces.append(tag[0])
        elif closing:
            while counts.get(name):
                ended = opened.pop()
                counts[ended] -= 1
                if ended not in _UNWRAPPED and ended != "math" and not counts.get("math"):
                    pieces.append("</td>" if ended == "th" else f"</{ended}>")
                if ended == name:
                    break
        else:
            if not counts.get("math"):
                pieces.append(_start_tag(name, attributes))
            if name not in _EMPTY_TAGS and not attributes.endswith("/"):
                opened.append(name)
                counts[name] = counts.get(name, 0) + 1
    text = unicodedata.normalize("NFKC", "".join(pieces).replace("\n", ""))
    inside = text.partition("<table")[2].partition(">")[2]
    inside = inside.rpartition("</table>")[0] or inside
    inside = _BARE_TAGS.sub("", re.sub(r"\s+", " ", _DROPPED.sub("", inside)))
    return f'<html><body><table border="1" >{inside}</table></body></html>'.replace("> <", "><")


@lru_cache(1024)
def _start_tag(name: str, written: str) -> str:
    attributes = _attributes(written)
    if name == "math":
        return _cell_text(f"${attributes.get('alttext', '')}$")
    if name in _UNWRAPPED:
        return ""
    name = "td" if name == "th" else name
    tag = name + "".join(f' {key}="{value}"' for key, value in sorted(attributes.items()))
    return f"<{tag}/>" if name in _EMPTY_TAGS else f"<{tag}></{name}>" if written.endswith("/") else f"<{tag}>"


def _attributes(written: str) -> dict[str, str]:
    return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(written)}


def _cell_text(text: str) -> str:
    text = html.unescape(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if "\\" in text or "$" in text:
        text = _COMMAND.sub(lambda command: _COMMANDS[command[1]], text).strip()
        if math := _ALL_MATH.fullmatch(text):
            text = math[math.lastindex or 0]
    text = " ".join(text.split())
    return "—" if text in ("-", "–", "−") else text


def table_tree(normal: str) -> Tree | None:
    """None if a span is no number, which the official scorer counts as 0."""
    try:
        return _read_tree(normal.removeprefix("<html><body>"))
    except ValueError:
        return None


def _read_tree(table: str) -> Tree:
    labels, texts, starts = [], [], []
    opened: list[tuple[tuple[str, int, int], int]] = []  # each element's label, and how many nodes came before it
    counts: dict[str, int] = {}
    cell: list[str] = []
    cell_depth = elements = done = 0

    def end() -> str:
        nonlocal cell_depth
        label, start = opened.pop()
        counts[label[0]] -= 1
        if 0 < cell_depth <= len(opened):
            cell.append(_token("/" + label[0]))
        else:
            labels.append(label)
            texts.append("".join(cell))
            starts.append(start)
            cell.clear()
            cell_depth = 0
        return label[0]

    for tag in _NORMAL_TAG.finditer(table):
        if cell_depth:
            cell.append(html.unescape(table[done : tag.start()]))
        done = tag.end()
        closing, name, attributes = tag.groups()
        name = name and name.lower()
        if closing:
            while counts.get(name) and end() != name:
                pass
            if not opened:
                break
        elif name:
            while opened and opened[-1][0][0] in _ENDS.get(name, ()):
                end()
            elements += 1
            opened.append((_label(name, attributes), len(labels)))
            counts[name] = counts.get(name, 0) + 1
            if cell_depth:
                cell.append(_token(name))
            elif name == "td":
                cell_depth = len(opened)
            if name in _EMPTY_TAGS or attributes.endswith("/"):
                end()
    while opened:
        end()
    return Tree(labels, texts, starts, elements - 1)


@lru_cache(1024)
def _label(name: str, written: str) -> tuple[str, int, int]:
    attributes = _attributes(written) if name == "td" else {}
    return name, int(attributes.get("colspan", 1)), int(attributes.get("rowspan", 1))


def _token(tag: str) -> str:
    """A private-use character that stands for a tag."""
    return chr(0xF0000 + int.from_bytes(tag.encode(errors="replace")[:16]) % 65521)
