"""A formula's glyphs from KaTeX, made like those that the official scorer gets from pdflatex."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from opb.scorers.glyphs import Glyph, glyph_boxes
from opb.scorers.omnidocbench.normal import without_tags
from opb.scorers.omnidocbench.rows import cells

_TOKEN = re.compile(r"\\(?:begin|end)\s*+\{[^{}]*+\}|\\[A-Za-z]++|\\.|[^\x00-\x7f]|[%#$]", re.DOTALL)
_HAN = re.compile("[\u4e00-\u9fff]")
# KaTeX knows these, and LaTeX with the official scorer's packages does not, or gives them no token.
_BLANK = (
    "coloneqq eqqcolon degree oiint oiiint lt gt R N Z infin rarr larr xlongequal xrightleftharpoons xLeftrightarrow "
    "xRightarrow cancel bcancel xcancel sout textcircled boxed fbox hline hdashline mathds eqno displaylines "
    "def gdef edef xdef let futurelet global long newcommand renewcommand providecommand $"
)
_RESPELLED = {f"\\{name}": " " for name in _BLANK.split()} | {
    **{f"\\{name}": "..." for name in ("dots", "ldots", "dotsc", "dotsb")},
    **{f"\\{end}{{{name}}}": " " for end in ("begin", "end") for name in ("equation", "equation*")},
    **{
        f"\\{end}{{{name}{star}}}": f"\\{end}{{aligned}}"
        for end in ("begin", "end")
        for name in ("align", "split", "eqnarray", "flalign", "gather", "multline")
        for star in ("", "*")
    },
    **{f"\\up{name}": f"\\{name}" for name in ("alpha", "beta", "gamma", "delta", "mu", "pi", "tau", "rho", "lambda")},
    "\\cdots": "\\cdot\\cdot\\cdot ",
    # KaTeX draws each of these as two glyphs, or as another command's. A rare sign stands in, to give it a token.
    **{"\\neq": "\\between ", "\\ne": "\\pitchfork ", "\\notin": "\\backepsilon ", "\\implies": "\\multimap "},
    "\\mbox": "\\text",
    "\\pmod": "\\bmod ",
    "\\label": "\\phantom",
    "#": " ",
    "…": "...",
}
_ARRAY_COLUMNS = re.compile(r"(\\begin\s*+\{array\})\s*+(?:\[[tbc]\])?\s*+\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_SYNONYMS = {
    sign: group[0]
    for group in (
        *(".⋅˙", "ϵε", "ϕφ", "θϑ", "ρϱ", "σς", "πϖ", "κϰ", "∣|", "T⊤", "∗*", "−-", "′'", "∪⋃", "∩⋂"),
        *(("^", "widehat"), ("~", "tilde")),
    )
    for sign in group
}


def typeset(formulas: Iterable[str]) -> dict[str, list[Glyph]]:
    """Each formula's glyphs, with one name for signs that count as the same. Unpaired braces leave it none."""
    sources = {formula: _for_katex(formula) for formula in formulas}
    drawn = _draw(sources.values())
    mended = {source: _mend(source) for source, glyphs in drawn.items() if glyphs is None}
    drawn |= _draw(mended.values())
    return {formula: drawn[mended.get(source, source)] or [] for formula, source in sources.items()}


def stacked(formulas: Sequence[str]) -> str:
    """Several formulas as one, each on a line of its own."""
    if len(formulas) <= 1:
        return "".join(formulas)
    lines = map(_line, formulas)
    return "\\begin{array}{l} " + " \\\\ ".join(f"{{{line}}}" for line in lines) + " \\end{array}"


def _line(formula: str) -> str:
    """Without its tags, and the `&` of any environment that it was a row of."""
    latex = without_tags(formula)
    return " ".join(cells(latex)) if "&" in latex else latex


def _draw(sources: Iterable[str]) -> dict[str, list[Glyph] | None]:
    unique = list(dict.fromkeys(sources))
    return {
        source: glyphs
        and [Glyph(_SYNONYMS.get(text, text), *box) for text, *box in glyphs if text != "frac" or box[0] < box[2]]
        for source, glyphs in zip(unique, glyph_boxes(unique), strict=True)
    }


def _for_katex(formula: str) -> str:
    latex = re.sub(r"(?<!\\)%.*", "", " ".join(_line(formula).split())).rstrip("\\")  # it may end in `\ `
    chinese = bool(_HAN.search(latex))

    def respelled(token: re.Match[str]) -> str:
        sign = token[0].replace(" ", "") if len(token[0]) > 2 else token[0]
        return _RESPELLED.get(sign) or (sign if sign.isascii() else _printed(sign[-1], chinese))

    return _ARRAY_COLUMNS.sub(lambda array: array[1] + _columns(array[2]), _TOKEN.sub(respelled, latex))


def _columns(written: str) -> str:
    return "{" + (re.sub(r"\{[^{}]*\}|[^lcr]", "", written) or "c") + "}"


def _printed(sign: str, chinese: bool) -> str:
    """What pdflatex prints for a character outside ASCII. It has a font of GB 2312 only if the formula has Chinese."""
    if not chinese:
        return sign if sign in "→‘’“”" or unicodedata.name(sign, "").startswith("LATIN") else " "
    if sign in "，：；":
        return unicodedata.normalize("NFKC", sign)
    return sign if sign >= "\u0400" and sign not in "→∠△" and sign.encode("gb2312", "ignore") else " "


def _mend(latex: str) -> str:
    """Without what stops KaTeX, though pdflatex goes on past it."""
    depth = 0
    for sign in re.findall(r"\\.|[{}]", latex):
        depth += (sign == "{") - (sign == "}")
        if depth < 0:
            break
    if depth:
        return ""
    latex = re.sub(r"\\begin\{(?:array|alignedat)\}\{[^{}]*+\}|\\(?:begin|end)\{[^{}]*+\}", " ", latex)
    latex = re.sub(r"\\(?:left|right|middle|[bB]igg?[lrm]?|(?:no)?limits)(?![a-zA-Z])\s*+\.?|(?<!\\)[&$]", " ", latex)
    latex = re.sub(r"\\text(?:bf|it|rm)?(?![a-zA-Z])", r"\\mathrm", latex)
    return re.sub(r"(?<!\\)[_^]", r"{}\g<0>", latex) + "{}{}"
