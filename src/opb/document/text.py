"""The one way from HTML to plain text."""

import re

from opb.document import latex
from opb.document.fold import single_spaces
from opb.document.html import Unreadable, read_html
from opb.document.marks import BREAK, CLOSE, OPEN, unmark

UNWRITTEN = re.compile(f"{OPEN['marker']}• {CLOSE['marker']}|[{latex.FONTS}{latex.UNKNOWN}\u2061-\u2063]")


def text_of(html: str, render_math: bool = True, alts: bool = False) -> str:
    """A page's text as the scorer reads it: a line for each block, math as it renders, and nothing for a runaway."""
    try:
        marked = read_html(html, alts).marked
    except Unreadable:
        return ""
    if render_math:
        marked = latex.with_math_rendered(marked, latex.find_formulas(marked))
    return unmark(single_spaces(UNWRITTEN.sub("", marked)))[0].replace(BREAK, "\n").strip()


def line_of(html: str, alts: bool = False) -> str:
    """A block's text on one line, with its LaTeX as it is written."""
    return " ".join(text_of(html, render_math=False, alts=alts).split())
