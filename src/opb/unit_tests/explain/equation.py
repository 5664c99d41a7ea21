"""Why an equation was not found: the nearest LaTeX that the output has, and the symbols that differ."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, Levenshtein, Prefix

from opb.document import latex
from opb.document.fold import Fold
from opb.unit_tests.equations import SUB, SUB_END, SUP, SUP_END, Symbols, wanted_symbols
from opb.unit_tests.explain.text import ALIKE, PROBE, listed_changes
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Equations, Reason, Spot
from opb.unit_tests.text import quote

FONT_NAMES = ("BOLD", "DOUBLE-STRUCK", "SCRIPT", "FRAKTUR", "SANS-SERIF", "MONOSPACE")
# Unicode had these before its alphabets for mathematics, which leave them out.
OLDER_LETTERS = {
    latex.BLACKBOARD: "ℂℍℕℙℚℝℤ",
    latex.SCRIPT: "ℬℰℱℋℐℒℳℛℯℊℴ",
    latex.FRAKTUR: "ℭℌℑℜℨ",
}
# The first choices are LaTeX that a mark would break: names of environments and colours, sizes, and fences.
TOKEN = re.compile(
    r"\\(?:begin|end|ce|pu|color|textcolor|[hv]space|label|rule|operatorname)\*?(?:\s*\{[^{}]*+\})++|\\\\(?:\[[^\]]*+\])?"
    r"|\\(?:left|right|middle|[bB]igg?[lrm]?|not)(?![a-zA-Z])\s*(?:\\[a-zA-Z]++|\\?.)|\\m?(?:kern|skip)\s*[-\d.]++\s*\w\w"
    r"|\\sqrt\s*\[[^\]]*+\]|(?P<symbol>\\[a-zA-Z]++(?!\s*\\(?:no)?limits)|\\[{}|%#]|[^\s{}^_&'~\\$])|\\?.",
    re.DOTALL,
)
ESCAPES = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", **{sign: "\\" + sign for sign in "{}%#&$_"}}

Symbol = tuple[str, str]  # the scripts that it stands in, such as "^", and its letter with accents and font


def equation_not_found(source: str, page: Page, fold: Fold) -> Reason:
    wanted, said = wanted_symbols(source, fold.equiv), f"wanted {quote(source)}"
    ours, line = _symbols(wanted.line), page.symbols(fold).line
    flat = "".join(sign[0] for _, sign in ours)  # as a text layer has it
    in_text = fuzz.partial_ratio_alignment(flat[:PROBE], line, score_cutoff=ALIKE + 5)
    formula, score = _nearest_formula(source, page)
    if formula and (not in_text or len(flat) > PROBE or score >= in_text.score - 25):
        theirs = _symbols(Symbols(latex.rendered(formula.latex, mend=True) or formula.latex, fold.equiv).line)
        spot = Spot(page.document.marked, formula.start, formula.end)
        said += f", nearest {quote(formula.latex)}"
    elif in_text:
        start, end = in_text.dest_start, max(in_text.dest_end, in_text.dest_start + len(flat))
        margin = 2 * (line[start:end] == wanted.line)  # to show what it runs into
        start, end = max(start - margin, 0), min(end + margin, len(line))
        theirs, spot = _symbols(line[start:end]), page.symbols(fold).spot(start, end)
        formula = None
        said += f", nearest {quote(_written(theirs))}" + ("" if page.formulas else ", which is not written as math")
    else:
        lacking = "and nothing like it is there" if page.formulas else "but the output has no math"
        return Reason(f"{said}, {lacking}", None, Equations(latex.for_katex(source), ""))
    changes, difference = _difference(ours, theirs)
    wanted_marked = _marked(source, ours, {at for one, _ in changes for at in one})
    differing = {at for _, other in changes for at in other}
    found_marked = _marked(formula.latex, theirs, differing) if formula else _as_latex(theirs, differing)
    return Reason(f"{said}: {difference}", spot, Equations(wanted_marked, found_marked))


def _nearest_formula(source: str, page: Page) -> tuple[latex.Formula | None, float]:
    """A formula like the wanted one as a whole, or a longer one that has a part like it."""
    if not page.formulas:
        return None, 0
    wanted = (latex.rendered(source) or "").replace(latex.THIN, "")
    lines = [(latex.rendered(it.latex, mend=True) or it.latex).replace(latex.THIN, "") for it in page.formulas]
    longer = {at: line for at, line in enumerate(lines) if len(line) > len(wanted)}
    whole = process.extractOne(wanted, lines, scorer=fuzz.ratio, score_cutoff=ALIKE - 10)
    cutoff = min(max(whole[1] + 5 if whole else 0, ALIKE + 10), 100)
    best = process.extractOne(wanted[:PROBE], longer, scorer=fuzz.partial_ratio, score_cutoff=cutoff) or whole
    return (page.formulas[best[2]], best[1]) if best else (None, 0)


def _symbols(line: str) -> list[Symbol]:
    symbols: list[Symbol] = []
    scripts = ""
    for sign in line:
        if sign in (SUP, SUB):
            scripts += "^" if sign == SUP else "_"
        elif sign in (SUP_END, SUB_END):
            scripts = scripts[:-1]
        elif sign > "\xff" and symbols and unicodedata.category(sign) == "Mn":
            symbols[-1] = (symbols[-1][0], symbols[-1][1] + sign)
        else:
            symbols.append((scripts, sign))
    return symbols


def _difference(ours: list[Symbol], theirs: list[Symbol]) -> tuple[list[tuple[range, range]], str]:
    """What a longer formula has before and after the wanted one counts only if nothing else differs."""
    start, end = 0, len(theirs)
    if len(theirs) > len(ours) + 2 and (part := fuzz.partial_ratio_alignment(ours[:PROBE], theirs)):
        start, end = part.dest_start, min(part.dest_start + len(ours) * 5 // 4 + 1, len(theirs))
    edits = [edit for edit in Levenshtein.opcodes(ours, theirs[start:end]) if edit.tag != "equal"]
    changes = [(range(e.src_start, e.src_end), range(start + e.dest_start, start + e.dest_end)) for e in edits]
    inner = [(one, other) for one, other in changes if one or 0 < one.start < len(ours)]
    if inner:
        return inner, listed_changes(_both_written(ours, theirs, one, other) for one, other in inner)
    first = next((at for at in range(len(theirs)) if theirs[at : at + len(ours)] == ours), 0)
    sides = (range(max(first - 1, 0), first), range(first + len(ours), min(first + len(ours) + 1, len(theirs))))
    if any(sides):
        return [(range(0), side) for side in sides], "it is part of a longer expression"
    return [], "a space or a column parts its symbols differently, or it runs into the text beside it"


def _both_written(ours: list[Symbol], theirs: list[Symbol], one: range, other: range) -> tuple[str, str]:
    """Two stretches without the scripts that all of their symbols stand in."""
    parts = ours[one.start : one.stop], theirs[other.start : other.stop]
    levels = [scripts for part in parts for scripts, _ in part]
    shared = Prefix.similarity(min(levels), max(levels))
    wanted, found = (_written([(scripts[shared:], sign) for scripts, sign in part]) for part in parts)
    return wanted, found


def _written(symbols: list[Symbol]) -> str:
    """Symbols as a person would type them: `x^{2}`, `ℝ`."""
    pieces = []
    for scripts, group in groupby(symbols, key=itemgetter(0)):
        text = "".join(_in_its_font(sign) for _, sign in group).replace("\n", " \\\\ ")
        pieces.append("".join(f"{script}{{" for script in scripts) + text + "}" * len(scripts))
    return unicodedata.normalize("NFC", "".join(pieces))


def _in_its_font(sign: str) -> str:
    if len(sign) == 1:
        return sign
    for font, font_name in zip(latex.FONTS, FONT_NAMES, strict=True):
        if font in sign:
            letter, accents = sign[0], sign[1:].replace(font, "")
            name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
            with suppress(KeyError):
                return unicodedata.lookup(f"MATHEMATICAL {font_name} {name}") + accents
            older = (it for it in OLDER_LETTERS.get(font, "") if unicodedata.normalize("NFKC", it) == letter)
            return next(older, letter) + accents
    return sign


def _as_latex(symbols: list[Symbol], differing: set[int]) -> str:
    """Plain text as LaTeX, with a mark around some of its symbols."""
    signs = (ESCAPES.get(sign[0]) or _in_its_font(sign) for _, sign in symbols)
    marked = [
        (symbols[at][0], rf"{{\differs{{{sign}}}}}" if at in differing else sign) for at, sign in enumerate(signs)
    ]
    return "".join(
        "{}" * bool(scripts) + _written(list(group)) for scripts, group in groupby(marked, key=itemgetter(0))
    )


def prepare(sources: Iterable[str]) -> None:
    """Render the commands of some LaTeX in one call, so that no reason has to make its own."""
    latex.render_all(latex.COMMAND.findall(" ".join(sources)))


@lru_cache(maxsize=4096)
def _signs_of(token: str) -> str:
    return Symbols(latex.rendered(token) or "").line if token[0] == "\\" else token


def _marked(source: str, symbols: list[Symbol], differing: set[int]) -> str:
    """LaTeX with a mark around each token that gives one of some symbols."""
    source = latex.for_katex(source)
    if not differing:
        return source
    tokens = [token for token in TOKEN.finditer(source) if token["symbol"]]
    prepare([source])
    given = [(sign, token) for token in tokens for sign in _signs_of(token[0])]
    alignment = Indel.opcodes("".join(sign[0] for _, sign in symbols), "".join(sign for sign, _ in given))
    chosen = {
        given[theirs + step][1].span()
        for ours, theirs, size in alignment.as_matching_blocks()
        for step in range(size)
        if ours + step in differing
    }
    for start, end in sorted(chosen, reverse=True):
        source = f"{source[:start]}{{\\differs{{{source[start:end]}}}}}{source[end:]}"
    return source
