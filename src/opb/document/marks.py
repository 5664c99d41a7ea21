"""Marked text: a page as one string, with private-use characters where a stretch of some kind opens and closes.

Marks travel with the text through every rewrite, so bold words, cells and headings are still in place afterwards.
"""

import re
from collections import defaultdict
from itertools import accumulate

BLOCK = "\n"  # between paragraphs, cells and other blocks
BREAK = "\r"  # a line break inside a block

STYLES = ("bold", "italic", "underline", "strike", "sup", "sub", "inserted", "code")
# A `marker` is a list's number or bullet that the browser draws, and an `item` is the rest of a numbered one.
# What is `optional` a match may leave out, such as the number that LaTeX sets beside an equation.
STRUCTURE = ("marker", "item", "heading", "image", "figure", "caption", "table", "cell")
KINDS = (*STYLES, "math", *STRUCTURE, "thousands", "optional")

OPEN = {kind: chr(0xE000 + 2 * number) for number, kind in enumerate(KINDS)}
CLOSE = {kind: chr(0xE001 + 2 * number) for number, kind in enumerate(KINDS)}
MEANING = {side[kind]: (kind, side is CLOSE) for side in (OPEN, CLOSE) for kind in KINDS}
MARKS = "\ue000-\ue03f"  # for a character class
MARK = re.compile(f"([{MARKS}])")

Span = tuple[int, int]


def mark(kind: str, text: str) -> str:
    return OPEN[kind] + text + CLOSE[kind]


def unmark(marked: str) -> tuple[str, dict[str, list[Span]]]:
    """The bare text, and the spans of each kind in the order in which they open."""
    spans: dict[str, list[Span]] = defaultdict(list)
    if marked.isascii():
        return marked, spans
    pieces = MARK.split(marked)
    unclosed: dict[str, list[int]] = defaultdict(list)
    for character, position in zip(pieces[1::2], accumulate(map(len, pieces[::2])), strict=False):
        kind, closes = MEANING[character]
        if not closes:
            unclosed[kind].append(len(spans[kind]))
            spans[kind].append((position, position))
        elif unclosed[kind]:
            index = unclosed[kind].pop()
            spans[kind][index] = (spans[kind][index][0], position)
    return "".join(pieces[::2]), spans
