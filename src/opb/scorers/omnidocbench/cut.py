"""Cutting Markdown into texts, formulas and tables by the official scorer's rules, which use no Markdown parser."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from opb.scorers.omnidocbench import spare
from opb.scorers.omnidocbench.items import CELL, FORMULA, INLINE, TABLE, TEXT, Item
from opb.scorers.omnidocbench.normal import INLINE_MATH, LONGEST_RENDERED

# What is read of an output. The fullest real pages have a tenth of each; beyond these a parser is looping.
MOST_CHARACTERS, MOST_ITEMS, MOST_TABLES, MOST_INLINE_MATH = 400_000, 3_000, 200, 60_000

_IMAGE = re.compile(r"!\[((?:[^\]\n!]++|!(?!\[)|\](?!\())*+)\]\((?:[^)\n!]++|!(?!\[))*+\)")
_FENCES = re.compile(r"^```(?:markdown|html|latex)\n?|```\n?$", re.MULTILINE)
_LONG_RUN = re.compile(r"([_ ])\1{4,}")
_DESCRIPTION = re.compile(r"\s*(?:the (?:image|figure|diagram) |\[?diagram:|\[image:|qr code )", re.IGNORECASE)
_LATEX_TABLE = re.compile(r"\\(begin|end)\{(?:table|tabular)\}")
_HTML_TABLE = re.compile(r"<(/?)table\b[^<>]*+>")
_MATH_OPENER = re.compile(r"\$\$?|\\[\[(]")
_MATH_CLOSERS = {"$$": "$$", "\\[": "\\]", "$": "$", "\\(": "\\)"}
_CODE = re.compile(r"```(\w++)\n((?:[^`]++|`(?!``))*+)```")
_WRAPPED = re.compile(r"\\(?:title|section\*?|text)\{([^}]{0,2000}+)\}")
_TAG = re.compile(r"<[^<>]*+>")

_LEADING_NUMBER = re.compile(r"\s*+([(（]\s*+(?:\d++|[IVX]++)\s*+[)）])(?:\s|\\q?quad|\\[,; ]|~)*+")
_TRAILING_NOTE = re.compile(r"(?:\\q?quad|\\[,; ])\s*+(?:\\text\s*+\{([^{}]*+)\}|(\([^()]*+\)))\s*+$")
_QUAD = re.compile(r"\\q?quad(?![A-Za-z])")
_NOT_SIMPLE = re.compile(r"\\begin|mathbf|left|right|cdot|lambda|Gamma|text|matrix")
_RELATION = re.compile(r"[=<>≈≤≥≠]|\\(?:approx|leq?|geq?|neq?)(?![A-Za-z])")
_LONE_SYMBOL = re.compile("[A-Za-z0-9._,α-ω]*+")


class Pieces(NamedTuple):
    items: list[Item]  # texts and formulas by place, inline formulas last
    tables: list[Item]
    spare: list[Item]  # what looks like a formula, though it is not written as one
    shortened: bool  # whether the end was left unread


def cut(markdown: str) -> Pieces:
    spares = [
        Item(FORMULA, latex, image.start()) for image in _IMAGE.finditer(markdown) for latex in spare.of(image[1])
    ]
    page = _IMAGE.sub(lambda image: " " * len(image[0]), markdown)
    page = _LONG_RUN.sub(r"\1\1\1\1", _FENCES.sub("", page))
    shortened = len(page) > MOST_CHARACTERS
    page = re.sub("</?(?:html|body)>", "", page[:MOST_CHARACTERS])
    page = "\n\n".join(map(_without_described_math, page.split("\n\n")))

    spans = _outermost(page, _LATEX_TABLE, "end")
    tables = [Item(TABLE, table, start) for start, end in spans for table in _as_html(page[start:end])]
    page = _blank(page, spans)
    spans = _outermost(page, _HTML_TABLE, "/")
    tables += [Item(TABLE, page[start:end], start) for start, end in spans]
    page = _blank(page, spans)

    items: list[Item] = []
    spans, inline_math = [], 0
    for start, end, opener in _math(page):
        latex = page[start + len(opener) : end - len(opener)].replace("\n", " ")
        if opener in ("$$", "\\["):
            spans.append((start, end))
            items += _display_items(latex, start)
        elif (inline_math := inline_math + 10 + min(len(latex), LONGEST_RENDERED)) > MOST_INLINE_MATH:
            page, shortened = page[:start], True
            break
        elif _is_worth_matching(latex):
            items.append(Item(INLINE, f"\\[{latex}\\]", start))
    page, pipe_tables = _cut_pipe_tables(_blank(page, spans))
    tables = sorted(tables + pipe_tables, key=lambda table: table.place)

    code = list(_CODE.finditer(page))
    items += [Item(TEXT, block[2].strip(), block.start()) for block in code]
    page = _WRAPPED.sub(r"\1", _blank(page, [block.span() for block in code]))
    paragraphs = list(_paragraphs(page))
    spares += [Item(FORMULA, latex, item.place) for item in paragraphs for latex in spare.of(item.text)]
    in_cells = [Item(CELL, latex, table.place) for table in tables for latex in spare.in_cells(table.text)]
    items += paragraphs + in_cells + [item for item in spares if spare.LONG_ARROW.search(item.text)]
    spares = [item for item in spares if not spare.LONG_ARROW.search(item.text)]
    items.sort(key=lambda item: (item.category == INLINE, item.place))
    shortened |= len(items) > MOST_ITEMS or len(tables) > MOST_TABLES
    items, spares = ([item.normalised() for item in some[:MOST_ITEMS]] for some in (items, spares))
    return Pieces(items, tables[:MOST_TABLES], spares, shortened)


def _without_described_math(paragraph: str) -> str:
    if len(paragraph) >= 24 and _DESCRIPTION.match(paragraph):
        return INLINE_MATH.sub(lambda math: math[math.lastindex or 0] or math[0], paragraph)
    return paragraph


def _blank(page: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [page[done:start], " " * (end - start)]
        done = end
    return "".join(pieces) + page[done:]


def _outermost(page: str, tags: re.Pattern[str], closing: str) -> list[tuple[int, int]]:
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for tag in tags.finditer(page):
        if tag[1] != closing:
            opened.append(tag.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, tag.end()))
    return spans


def _as_html(latex_table: str) -> list[str]:
    from opb.document.tables import with_tables_as_html  # few outputs need it

    converted = with_tables_as_html(latex_table)
    return [converted[start:end] for start, end in _outermost(converted, _HTML_TABLE, "/")[:1]]


def _math(page: str) -> Iterator[tuple[int, int, str]]:
    """Each formula's span and opening delimiter. Two prices make one too, even paragraphs apart."""
    last = {opener: page.rfind(closer) for opener, closer in _MATH_CLOSERS.items()}
    done = 0
    while found := _MATH_OPENER.search(page, done):
        opener, done = found[0], found.end()
        if done <= last[opener]:
            done = page.index(_MATH_CLOSERS[opener], done) + len(opener)
            yield found.start(), done, opener


def _display_items(latex: str, place: int) -> Iterator[Item]:
    if (number := _LEADING_NUMBER.match(latex)) and latex[number.end() :].strip():
        yield Item(TEXT, number[1], place)
        latex = latex[number.end() :]
    note = _TRAILING_NOTE.search(latex)
    prose = note[note.lastindex or 0].strip() if note else ""
    if note and _is_note(prose):
        latex = latex[: note.start()]
    parts = [part.strip() for part in _QUAD.split(latex) if part.strip()]
    for part in parts if len(parts) > 1 and all(map(_is_arithmetic, parts)) else [latex]:
        yield Item(FORMULA, f"\\[{part}\\]", place)
    if _is_note(prose):
        yield Item(TEXT, prose, place + len(latex))


def _is_note(text: str) -> bool:
    letters, marks = sum(map(str.isalpha, text)), len(re.findall(r"[\\=+\-*/^_<>{}]", text))
    if letters >= 10 and len(re.findall(r"[^\W\d_]{2,}", text)) >= 2 and marks <= 6:
        return True
    return letters >= 14 and marks <= 3 and not re.search(r"\d", text)


def _is_arithmetic(latex: str) -> bool:
    return (
        len(latex) <= 160
        and bool(_RELATION.search(latex))
        and spare.has_numbers(latex)
        and not _NOT_SIMPLE.search(latex)
    )


def _is_worth_matching(inline: str) -> bool:
    solid = "".join(inline.split())
    if solid.startswith(("\\longrightarrow", "\\xrightarrow")):
        return False
    return len(solid) > 24 or not _LONE_SYMBOL.fullmatch(solid)


def _cut_pipe_tables(page: str) -> tuple[str, list[Item]]:
    """The page with as many spaces in the place of each pipe table as its HTML is long, and those tables.

    A table starts at any pipe, however far the line that ends in one is. The line above it is lost, if there is one.
    """
    if len(_pipe_stretches(page)) < 2:
        return page, []
    page += "\n"
    runs: list[tuple[int, int, list[str]]] = []
    for start, end in _pipe_stretches(page):
        header, *others = page[start:end].strip().split("\n")
        rows = [_html_row(line) for line in (header, *others[1:])]
        start = page.rfind("\n", 0, start) + 1
        if runs and runs[-1][1] == start:
            start, _, earlier = runs.pop()
            earlier += rows
            rows = earlier
        runs.append((start, end, rows))
    pieces, tables, done, length = [], [], 0, 0
    for start, end, rows in runs:
        before = page[done:start].removesuffix("\n").rpartition("\n")[0]
        table = f'<table border="1" >\n{"".join(rows)}</table>'
        tables.append(Item(TABLE, table, length + len(before) + 4))
        pieces.append(f"{before}\n\n  {' ' * len(table)}\n\n")
        done, length = end, length + len(pieces[-1])
    return "".join(pieces) + page[done:], tables


def _pipe_stretches(page: str) -> list[tuple[int, int]]:
    spans, end = [], 0
    while (start := page.find("|", end)) >= 0 and (last := page.find("|\n", start + 1)) >= 0:
        spans.append((start, end := last + 2))
    return spans


def _html_row(line: str) -> str:
    """Cells with a colon or `---` are dropped, which is how the official scorer is rid of the separator row."""
    cells = line.split("|")[1:-1]
    kept = [cell.strip() for cell in cells if ":" not in cell and "---" not in cell]
    written = "".join(f'      <td colspan="1" rowspan="1">{cell}</td>\n' for cell in kept)
    return f"    <tr>\n{written}    </tr>\n" if kept or not cells else ""


def _paragraphs(page: str) -> Iterator[Item]:
    """Their places leave out the line breaks between them, so they drift against those of formulas and tables."""
    place = 0
    for piece in page.split("\n\n" if "\n\n" in page else "\n"):
        text = "\n".join(line for line in map(str.strip, piece.split("\n")) if line)
        if text.startswith("<div"):
            text = html.unescape(_TAG.sub("", text)).strip()
        if text:
            yield Item(TEXT, text, place)
        place += len(piece)
