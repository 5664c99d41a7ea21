"""Where each glyph of a formula lies, worked out from KaTeX's own tree with no browser.

The release of KaTeX is the one that olmOCR-bench's scorer runs, since later ones join and space letters otherwise.
"""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, NamedTuple

LAYOUT = (files(__name__) / "katex-0.16.21.min.js", files(__name__) / "layout.js")  # the scripts that give `layOut`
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
    boxes = call((*LAYOUT, files(__name__) / "boxes.js"), "glyphBoxes", short) if short else []
    return [None if glyphs is None else [Glyph(*glyph) for glyph in glyphs] for glyphs in boxes]


def call(scripts: tuple[Traversable, ...], function: str, argument: object) -> Any:
    return json.loads(_engine(scripts).eval(f"JSON.stringify({function}({json.dumps(argument)}))"))


@cache
def _engine(scripts: tuple[Traversable, ...]) -> Any:
    import atexit

    from py_mini_racer import MiniRacer, init_mini_racer

    init_mini_racer(flags=["--single-threaded", "--max-opt=2"], ignore_duplicate_init=True)
    engine = MiniRacer()
    atexit.register(engine.close)
    for script in scripts:
        engine.eval(script.read_text(encoding="utf-8") + "\n;0")
    return engine
