"""The kinds of block, the names that parsers give them, and boxes as fractions of the page."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Label = Literal[
    "text", "heading", "page_furniture", "list", "caption", "footnote", "equation", "code", "table", "form", "figure"
]
Size = tuple[float, float]  # a width and a height
Labels = Mapping[str, str | None]  # a system's name for a kind of block, and ours; None yields no block


class Block(TypedDict):
    label: str
    bbox: list[float]  # x0, y0, x1, y1, in fractions of the page as it is seen, from its top left
    text: str


def plain(name: str) -> str:
    """A name as it is compared: `Section-Header`, `section_header` and `SectionHeader` are one."""
    return "".join(filter(str.isalnum, name.lower()))


def table(**names: str) -> dict[str, str]:
    """A label table from each of our labels and, separated by spaces, the names that mean it."""
    return {plain(name): label for label, synonyms in names.items() for name in synonyms.split()}


SHARED = table(
    text="""text paragraph paragraph_span para partial_para abstract content reference reference_content ref_text
        aside_text vertical_text bibliography table_of_contents toc index phonetic unknown other none
        plain_text body""",
    heading="""heading title doc_title paragraph_title para_title section_title sub_title section_header section
        section_heading h1 h2 h3 h4 h5 h6""",
    page_furniture="""page_furniture furniture header footer header_footer page_header page_footer page_number number
        page watermark""",
    list="list list_item list_group",
    caption="""caption figure_title table_title chart_title figure_caption image_caption table_caption formula_caption
        code_caption table_text table_header_note table_both""",
    footnote="footnote page_footnote table_footnote image_footnote figure_footnote vision_footnote table_footer_note",
    equation="equation equation_block math formula display_formula inline_formula formula_number chemical_equation",
    code="code code_block algorithm",
    table="table",
    form="form label checkbox check box radio_button radio_button_span",
    figure="""figure image picture chart diagram image_block header_image footer_image seal stamp signature
        chemical_block chemical_structure complex_block algorithm_chart""",
)


@dataclass
class Layout:
    """Collects one page's blocks, and notes on those that could not be taken as they came."""

    width: float = 1  # of the frame that the boxes are measured in
    height: float = 1
    labels: Labels = field(default_factory=dict)  # laid over the shared table
    turns: int = 0  # clockwise quarter turns that the system gave the page before it measured
    origin: tuple[float, float] = (0, 0)  # the frame's top left
    blocks: list[Block] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.labels = SHARED | {plain(name): label for name, label in self.labels.items()}

    def label(self, name: Any) -> str | None:
        """Our label for a system's. An unknown one is noted, and counts as text."""
        key = plain(str(name))
        if key not in self.labels:
            self.note(f"unknown block type {str(name)[:60]!r}, taken as text")
        return self.labels.get(key, "text")

    def add(self, name: Any, box: Sequence[Any] | None, text: str | None = "") -> None:
        """Add a block. `box` is `x0 y0 x1 y1`, or a polygon's `x y x y ...`; without one the block is left out."""
        label = self.label(name)
        if label is None:
            return
        bbox = self._fractions(box)
        if bbox is None:
            self.note("a block without a usable box was left out")
        else:
            self.blocks.append(Block(label=label, bbox=bbox, text=str(text or "")))

    def note(self, message: str) -> None:
        if message not in self.notes and len(self.notes) < 20:
            self.notes.append(message)

    def _fractions(self, box: Sequence[Any] | None) -> list[float] | None:
        if not isinstance(box, list | tuple) or len(box) < 4:
            return None
        try:
            pairs = zip(box[::2], box[1::2], strict=True)
            left, top = self.origin
            points = [((float(x) - left) / self.width, (float(y) - top) / self.height) for x, y in pairs]
        except (TypeError, ValueError, ArithmeticError):
            return None
        if not all(math.isfinite(x + y) for x, y in points):
            return None
        for _ in range(self.turns % 4):
            points = [(y, 1 - x) for x, y in points]
        xs, ys = zip(*points, strict=True)
        x0, y0, x1, y1 = (round(min(max(edge, 0.0), 1.0), 5) for edge in (min(xs), min(ys), max(xs), max(ys)))
        return [x0, y0, x1, y1] if x0 < x1 and y0 < y1 else None
