"""The forms in which the official scorer compares texts and formulas."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_CIRCLED = re.compile(r"[①-⑳Ⓐ-ⓩ]|\\textcircled\s*+\{\s*+([^{}]*+)\}")
INLINE_MATH = re.compile(r"\$([^$\n]*+)\$|\\\(((?:[^\\\n]++|\\(?![()])){0,300}+)\\\)")
_NOT_WORD = re.compile(r"\W+")
_WORD = re.compile(r"[A-Za-z]{3,}")
COMMAND = re.compile(r"\\[A-Za-z]+")
LONGEST_RENDERED = 128  # characters of inline math


def _uncircled(text: str) -> str:
    return _CIRCLED.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]) if sign[1] is None else sign[1], text)


def normal_text(text: str) -> str:
    """Letters, digits and underscores only, with inline math rendered as characters."""
    text = _uncircled(text)
    if "$" in text or "\\(" in text:
        text = INLINE_MATH.sub(lambda math: _inline_text(math[0], math[math.lastindex or 0]), text)
    for gone in ("\\t", "\\n", "\t", "\n", "/t", "/n"):
        text = text.replace(gone, "")
    return _NOT_WORD.sub("", text)


@lru_cache(4096)
def _inline_text(span: str, latex: str) -> str:
    latex = re.sub(r"\\[\\_&%^]", "", latex)
    if not re.search(r"[\\^_]", latex) or len(latex) > LONGEST_RENDERED:
        return span
    if latex.count("{") != latex.count("}") or re.search(r"\\begin|\\end|&|\\\\", latex):
        return span
    if not re.search(r"[\\{}$]", latex) or _is_unbalanced(latex) or _is_prose(latex):
        return latex
    try:
        return str(_renderer().latex_to_text(latex))
    except Exception:  # pylatexenc fails in many ways on a command that lacks its arguments
        return span


def _is_unbalanced(latex: str) -> bool:
    depth = 0
    for sign in re.findall(r"\\.|[{}]", latex):
        depth += (sign == "{") - (sign == "}")
        if depth < 0:
            return True
    return depth > 0 or latex.count("\\left") != latex.count("\\right")


def _is_prose(latex: str) -> bool:
    words, commands = len(_WORD.findall(latex)), len(COMMAND.findall(latex))
    marks = len(re.findall(r"[{}$^_=&%#]", latex))
    return (words >= 2 and not commands and marks <= 1) or (words >= 4 and commands <= 1 and marks <= 2)


@cache
def _renderer() -> Any:
    import logging

    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    return LatexNodes2Text()


_DELIMITERS = (("$$", "$$"), ("\\[", "\\]"), ("\\(", "\\)"), ("$", "$"))
_TAGS = re.compile(r"\\tag\*?\s*+\{(?:[^{}]|\{[^{}]*+\})*+\}|\\notag\b|\\nonumber\b")
_INNER_MATH = re.compile(r"\\\[((?:[^\\]|\\[^][])++)\\\]|\\\(((?:[^\\]|\\[^()])++)\\\)")
_SPACING = re.compile(r"\\[hv]?phantom\s*+\{(?:[^{}]|\{[^{}]*+\})*+\}|\\[,;:!]|(?<!\\)&")
_BARS = re.compile(r"\\(?:mid|vert)")
_LAYOUT = re.compile(r"\\[{}]|~|\\(?:hspace|begin|end)\{[^{}]*+\}|\\arraycolsep[^}]{0,200}+\}|\{[lcr| ]++\}")
_STYLES = re.compile(
    r"\\(?:math(?:bf|rm|normal|it|bb|cal|scr|frak|sf|tt)|textbf|text|boldmath|boldsymbol|bm|symbfit|symbf|operatorname"
    r"|scriptscriptstyle|displaystyle|setlength|coloneqq|q?quad|enspace|(?:neg)?(?:thin|med|thick)space|space"
    r"|left|right)|\$\$| "
)
_BRACES = [
    (re.compile(r"\{([A-Za-z0-9.+-]++)\}"), r"\1"),
    (re.compile(r"\{\}"), ""),
    (re.compile(r"\{\{+"), "{"),
    (re.compile(r"\}\}+"), "}"),
    (re.compile(r"\{(?=[^{}]{0,160}?(?:[=+\-^_\[\]()]|\\\\))([^{}]{1,160}+)\}"), r"\1"),
]
MOST_PASSES = 20


def without_delimiters(latex: str) -> str:
    latex = latex.strip()
    for _ in range(MOST_PASSES):
        ends = (
            len(a) for a, b in _DELIMITERS if len(latex) >= 2 * len(a) and latex.startswith(a) and latex.endswith(b)
        )
        if not (width := next(ends, 0)):
            break
        latex = latex[width:-width].strip()
    return latex


def without_tags(latex: str) -> str:
    return _TAGS.sub("", latex)


@lru_cache(4096)
def normal_formula(latex: str) -> str:
    """The LaTeX in lower case, without fonts, spacing, environments and most braces."""
    latex = without_tags(without_delimiters(_uncircled(latex)))
    if inner := _INNER_MATH.search(latex):
        latex = inner[inner.lastindex or 0].strip()
    latex = _LAYOUT.sub("", _BARS.sub("|", _SPACING.sub("", latex))).strip(".")
    latex = _STYLES.sub("", latex)
    for _ in range(MOST_PASSES):
        before = latex
        for pattern, replacement in _BRACES if "{" in latex or "}" in latex else ():
            latex = pattern.sub(replacement, latex)
        if latex == before:
            break
    return "".join(latex.lower().split())
