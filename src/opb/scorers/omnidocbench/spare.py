"""Paragraphs, alt texts and table cells that look like math. A gold formula may be paired with them."""

import html
import re
from collections.abc import Iterator

from opb.scorers.omnidocbench.normal import COMMAND, INLINE_MATH

LONG_ARROW = re.compile(r"\\(?:long|x)rightarrow")
_OPERATOR = re.compile(
    r"\\(?:[dt]?frac|sqrt|times|div|pm|mp|leq?|geq?|neq?|approx|sum|prod|int|lim|rightarrow|to)(?![A-Za-z])"
    r"|[=<>≈≤≥≠×÷±∑∫^_%/+-]"
)
_ARITHMETIC = re.compile(r"\\(?:[dt]?frac|times|div|cdot)|[=+×÷/-]")
_BOX = re.compile(r"□|\\square|\\Box")
_CJK = re.compile("[\u4e00-\u9fff]")
_CELL = re.compile(r"<t[dh]\b[^<>]*+>((?:[^<]++|<(?!/?t[dhr]\b))*+)")
_COMMANDS = {"×": "times", "÷": "div", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "·": "cdot", "□": "square"}
_LATEX = str.maketrans("（）［］−", "()[]-") | {ord(sign): f"\\{name} " for sign, name in _COMMANDS.items()}


def of(text: str) -> Iterator[str]:
    """The text as LaTeX, if it looks like math."""
    if len(text) <= 220 and _looks_like_math(text):
        latex = INLINE_MATH.sub(lambda math: math[math.lastindex or 0], text).translate(_LATEX)
        yield "\\[" + re.sub(r"(?<!\\)[%&]", r"\\\g<0>", " ".join(latex.split())) + "\\]"


def in_cells(table: str) -> Iterator[str]:
    for cell in filter(_ARITHMETIC.search, _CELL.findall(table)):
        text = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*+>", " ", cell)).strip()
        if len(text) <= 120 and _ARITHMETIC.search(text) and has_numbers(text):
            yield from of(text)


def has_numbers(latex: str) -> bool:
    return "frac" in latex or len(re.findall(r"\d", latex)) >= 2


def _looks_like_math(text: str) -> bool:
    operators = len(_OPERATOR.findall(text))
    arrow = "→" in text or LONG_ARROW.search(text)
    if not operators and not arrow:
        return False
    plain = COMMAND.sub("", text)
    words, cjk = len(re.findall("[A-Za-z]{4,}", plain)), len(_CJK.findall(text))
    length = len("".join(text.split()))
    return bool(
        (operators and INLINE_MATH.search(text) and len(re.sub(r"[\d\s$\\(){}]", "", _OPERATOR.sub("", plain))) <= 18)
        or (operators and _BOX.search(text) and words <= 1 and length <= 80)
        or (arrow and cjk <= 24 and length <= 120)
        or (operators >= 2 and re.search(r"\d", text) and words <= 2 and cjk <= 12 and length <= 100)
        or (operators >= 3 and not words and cjk <= 18 and length <= 80)
    )
