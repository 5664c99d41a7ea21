"""Where each glyph of a formula lies, worked out from KaTeX's own tree with no browser.

The release of KaTeX is the one that olmOCR-bench's scorer runs, since later ones join and space letters otherwise.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from opb.document import javascript

HERE = Path(__file__).parent
LAYOUT = (HERE / "katex-0.16.21.min.js", HERE / "layout.js")  # the scripts that give `layOut`
MAX_LATEX = 20_000  # characters; a longer formula counts as one that does not parse


class Glyph(NamedTuple):
    """A character, or a drawn part by its name, such as `frac`, `sqrt`, `overline`, `widehat` or `rightarrow`.

    A tall delimiter is one glyph, with its plain character. Edges are in em, and y grows downwards.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float


def glyph_boxes(sources: Sequence[str]) -> list[list[Glyph] | None]:
    """Each formula's visible glyphs in display style, or None if it does not parse. Unknown commands draw nothing.

    Glyphs come left to right, and in a stack (a fraction, scripts, an accent) from the bottom up. A table's come
    column by column.
    """
    short = [source if len(source) <= MAX_LATEX else "}" for source in sources]
    boxes = javascript.call((*LAYOUT, HERE / "boxes.js"), "glyphBoxes", short) if short else []
    return [None if glyphs is None else [Glyph(*glyph) for glyph in glyphs] for glyphs in boxes]
