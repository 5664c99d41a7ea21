"""Draw an output's blocks at their boxes, on white, with Typst: it shapes every script and finds a font for it."""

import io
import re
from functools import cache
from html import unescape
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
import numpy as np
import typst
from latex2mathml.converter import convert_to_element
from PIL import Image
from rapidfuzz import fuzz, process

from opb.ocr.pixels import Pixels
from opb.scorers.reference_free.output import Block, Cell, Output
from opb.unit_tests.derive.places import squeezed

MARGINS = (0.1, 0.08, 0.9, 0.92)
MAX_LATEX = 2000
MAX_DEPTH = 20
# More than a page holds: the rest of a runaway is not drawn.
MAX_CHARACTERS, MAX_ITEMS = 50_000, 3000

Tree = tuple[str, str, list[Any]]  # MathML: a tag, its text and its children


class Item(msgspec.Struct):
    box: list[float]  # in pixels
    text: str = ""
    formula: Tree | None = None
    largest: float = 1000  # font size


def draw(output: Output, width: int, height: int) -> Pixels:
    """The page in grey levels. An output without boxes is poured into the margins."""
    items: list[Item] = []
    room = MAX_CHARACTERS
    for block in output.blocks if output.has_boxes else [Block("text", MARGINS, output.text)]:
        box = list(map(float, block.box(width, height)))
        if block.kind == "picture" or room <= 0 or len(items) > MAX_ITEMS:
            continue
        if block.kind == "table" and (cells := _grid_of(block, output)):
            items += _table_items(cells, box)
        elif block.kind == "formula" and (tree := formula_tree(block.text)):
            items.append(Item(box, formula=tree))
        else:
            items.append(Item(box, " ".join(block.text[:room].split())))
        room -= len(block.text)
    job = {"width": width, "height": height, "items": [item for item in items if item.text or item.formula]}
    png = _compiler().compile(format="png", ppi=72, sys_inputs={"job": msgspec.json.encode(job).decode()})
    return np.asarray(Image.open(io.BytesIO(png)).getchannel("G"))


def formula_tree(latex: str) -> Tree | None:
    """None for what is no valid LaTeX, is a runaway, or defines macros (which can expand without end)."""
    latex = re.sub(r"^(\$+|\\[\[(])|(\$+|\\[\])])$", "", latex.strip())
    if len(latex) > MAX_LATEX or re.search(r"\\(def|newcommand|newenvironment|DeclareMathOperator)", latex):
        return None
    try:
        return _tree(convert_to_element(latex.replace("{aligned}", "{split}"), display="block"), MAX_DEPTH)
    except Exception:  # latex2mathml's errors have no common class
        return None


def _tree(node: Element, depth: int) -> Tree:
    opens = len(node) > 1 and node[0].tag == "mo" and (node[0].get("fence") or node[1].tag == "mtable")
    tag = "fenced" if opens and node.tag == "mrow" else node.tag
    return tag, unescape(node.text or ""), [_tree(child, depth - 1) for child in node] if depth else []


@cache
def _compiler() -> Any:
    return typst.Compiler(Path(__file__).with_name("page.typ"))


def _grid_of(block: Block, output: Output) -> list[Cell]:
    """The block's own HTML table or, where it holds only words, the page's table that has them."""
    if "<table" in block.text:
        return next(iter(Output({"html": block.text}).tables), [])
    openings = [squeezed("".join(cell.text for cell in cells[:100]))[:300] for cells in output.tables]
    best = process.extractOne(squeezed(block.text)[:300], openings, scorer=fuzz.ratio, score_cutoff=50)
    return output.tables[best[2]] if best else []


def _table_items(cells: list[Cell], box: list[float]) -> list[Item]:
    """Columns are as wide, and rows as high, as their longest cells need."""
    widths = np.full(max(cell.columns.stop for cell in cells), 3.0)
    for cell in cells:
        widths[cell.columns] = np.maximum(widths[cell.columns], min(len(cell.text) + 2, 50) / len(cell.columns))
    heights = np.ones(max(cell.rows.stop for cell in cells))
    for cell in cells:
        lines = np.ceil(len(cell.text) / widths[cell.columns].sum())
        heights[cell.rows] = np.maximum(heights[cell.rows], lines / len(cell.rows))
    left, top, right, bottom = box
    xs = (left + (right - left) * np.cumsum([0, *widths]) / widths.sum()).tolist()
    ys = (top + (bottom - top) * np.cumsum([0, *heights]) / heights.sum()).tolist()
    size = float(min(0.75 * (bottom - top) / heights.sum(), 2 * (right - left) / widths.sum()))
    return [
        Item([xs[c.columns.start], ys[c.rows.start], xs[c.columns.stop], ys[c.rows.stop]], c.text, largest=size)
        for c in cells
    ]
