"""Where each glyph of a formula lies, worked out from KaTeX's own tree with no browser.

The release of KaTeX is the one that olmOCR-bench's scorer runs, since later ones join and space letters otherwise.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from opb.document import javascript

HERE = Path(__file__).parent
LAYOUT = (HERE / "katex-0.16.21.min.js", HERE / "layout.js")
MAX_LATEX = 20_000  # characters

# A macro can double at each step, and `alignat` makes as many columns as it is told to.
_UNBOUNDED = re.compile(
    r"\\(?:[gex]?def|(?:new|renew|provide)command)(?![a-zA-Z])|align(?:ed)?at\*?\s*\}\s*\{(?![^{}]{0,4}\})"
)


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
    boxes = render((HERE / "boxes.js",), "boxesOf", sources)
    return [None if glyphs is None else [Glyph(*glyph) for glyph in glyphs] for glyphs in boxes]


def render(scripts: Sequence[Path], function: str, sources: Sequence[str]) -> list[Any]:
    """What a function of some scripts, which may use `katex` and layout.js, makes of each formula.

    None stands for a formula at which it throws, and for one whose cost has no bound.
    """
    safe = [None if len(source) > MAX_LATEX or _UNBOUNDED.search(source) else source for source in sources]
    results: list[Any] = javascript.call((*LAYOUT, *scripts), "forEach", function, safe) if safe else []
    return results
