"""Finding LaTeX in marked text, and writing it as the line of symbols that KaTeX renders."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from opb.document import javascript
from opb.document.marks import BREAK, CLOSE, MARK, MARKS, OPEN, mark

SCRIPTS = [Path(__file__).parent / "katex" / name for name in ("katex.min.js", "mhchem.min.js", "flatten.js")]
MAX_LATEX = 10_000  # characters of one expression; a longer one stays as it is written
MAX_REMEMBERED = 20_000

# What a rendered line uses for structure, beside the marks of `sup` and `sub`.
GAP = "\u2003"  # a `\quad`, or a space in `\text`
THIN = "\u2009"  # any narrower space
CELL = "\t"
UNKNOWN = "\u2064"  # where an unknown command stood
# A font follows its letter. These are variation selectors, which text comparisons do not see.
FONTS = "\ufe01\ufe02\ufe03\ufe04\ufe05\ufe06"
BOLD, BLACKBOARD, SCRIPT, FRAKTUR, SANS, TYPEWRITER = tuple(FONTS)
SIGNS = {
    "open": OPEN,
    "close": CLOSE,
    "row": BREAK,
    "gap": GAP,
    "thin": THIN,
    "cell": CELL,
    "unknown": UNKNOWN,
    "fonts": dict(zip(("bold", "double-struck", "script", "fraktur", "sans-serif", "monospace"), FONTS, strict=True)),
}

_END = OPEN["cell"] + CLOSE["cell"] + OPEN["math"]  # no delimiter reaches across these
_ENVIRONMENT = r"(?:equation|align(?:at|ed)?|gather(?:ed)?|multline|eqnarray|split|cases|array|[pbvB]?matrix)\*?"
MATH = re.compile(
    rf"""
      {OPEN["math"]} (?P<element>[^{CLOSE["math"]}]*+) {CLOSE["math"]}
    | \$ (?<!\\\$) (?: \$ \s*+ \$\$ (?P<doubled>[^${_END}]++) \$\$ \s*+ \$\$
                    | \$ (?P<display>(?:[^${_END}]++|\$(?!\$))++) \$\$
                    | (?P<inline>(?:[^$\\\n{_END}]++|\\[^\n])++) \$ )
    | \\ (?: (?<!\\\\) \[ (?P<brackets>(?:[^\\{_END}]++|\\[^][])*+) \\\]
           | (?<!\\\\) \( (?P<parentheses>(?:[^\\{_END}]++|\\[^()])*+) \\\)
           | (?P<environment>begin\{{(?P<name>{_ENVIRONMENT})\}} (?:[^\\{_END}]++|\\(?!(?:begin|end)\{{(?P=name)\}}))*+
             \\end\{{(?P=name)\}}) )
    """,
    re.VERBOSE,
)
ARRAY_COLUMNS = re.compile(r"\\begin\{array\}\s*\{(?:[^{}]|\{[^{}]*+\})*+\}")  # KaTeX knows no `@{}` or `p{2cm}`
DELIMITED = re.compile(
    r"\$++(.*?)(?<!\\)\$*+|([^$]*[^$\\])\$++|\\\[((?:(?!\\\]).)*+)\\\]|\\\(((?:(?!\\\)).)*+)\\\)", re.S
)
TAG = re.compile(r"\\tag(\*?)\s*+(\d|\{(?:[^{}]|\{[^{}]*+\})*+\})|\\l?eqno\s*+\{?\s*+(\([^()]*+\)|[\d.]++)\s*+\}?")
# A writer of Markdown may escape these in math too. Before a word, `\_` is an underscore.
ESCAPED = re.compile(r"\\(?<!\\\\)(\*|_(?=[{\\]|[^\W_](?![a-z])))|(\\(?:text|mathrm|mathtt)\w*+\s*+\{[^{}]*+\})")
# A command in prose, such as the `\pm` of "3.4 \pm 0.2" or `\ce{CO2}`, and no part of a file's path.
LONE_COMMAND = re.compile(r"\\(?<![^\W\d]\\)(?<![:\\.]\\)[a-zA-Z]{2,}+(?:\{[^{}\n]*+\}){0,2}+(?![\\{_^]|\.\w)")
COMMAND = re.compile(r"\\[a-zA-Z]+")
SPACED_WORD = re.compile(r"\s[^\W\d]{3}")
SPACE_IN_NUMBER = re.compile(r" (?<=\d )(?<![\^_]\d )(?=\d{3}(?!\d))")
DOUBLED_COMMAND = re.compile(r"\\\\[a-zA-Z]{3}")
SINGLE_COMMAND = re.compile(r"(?<!\\)(?:\\\\)*+\\[a-zA-Z]")
LINE = re.compile(rf"[^\n\r{MARKS}]+")


class Formula(NamedTuple):
    start: int
    end: int
    latex: str
    display: bool = False
    bare: bool = False  # a line without delimiters, which is math only if KaTeX knows all of it


def may_have_math(marked: str) -> bool:
    return "$" in marked or "\\" in marked or OPEN["math"] in marked


def find_formulas(marked: str) -> list[Formula]:
    if not may_have_math(marked):
        return []
    formulas: list[Formula] = []
    done = searched = 0
    while found := MATH.search(marked, searched):
        inline = found["inline"]
        if inline and _is_between_prices(inline, marked[found.end() : found.end() + 1]):
            searched = found.end() - 1
            continue
        latex = _without_marks((found[0] if found["name"] else found[found.lastgroup or 0]).strip())
        while ("$" in latex or latex.startswith(("\\[", "\\("))) and (inner := DELIMITED.fullmatch(latex)):
            latex = inner[inner.lastindex or 0].strip()
        display = found.lastgroup in ("display", "doubled", "brackets", "environment")
        start, searched = found.span()
        formulas += _bare_lines(marked, done, start)
        formulas.append(Formula(start, searched, latex, display))
        done = searched
    return formulas + _bare_lines(marked, done, len(marked))


def _is_between_prices(inline: str, following: str) -> bool:
    if "\\" in inline and COMMAND.search(inline):
        return False
    if inline.isspace():
        return True
    if inline[0].isspace() != inline[-1].isspace() or following.isdigit():
        return inline.lstrip()[:1].isdigit() or not re.search("[=^_{]", inline)
    if inline[-1].isspace() and re.match(r"[\w\\]", following) and re.fullmatch(r" ?\d[\w\s.,]*[^\W\d] ", inline):
        return True
    return SPACED_WORD.search(inline) is not None and not re.search("[=^_{]", inline)


def _bare_lines(marked: str, start: int, end: int) -> list[Formula]:
    if marked.find("\\", start, end) < 0:
        return []
    formulas = []
    for line in LINE.finditer(marked, start, end):
        if "\\" not in line[0] or not COMMAND.search(line[0]):
            continue
        if "$" in line[0] or re.search(r"[^\W\d_]{4}", re.sub(r"\\[a-zA-Z]+(?:\{[a-zA-Z *]*\})?", " ", line[0])):
            formulas += [Formula(*at.span(), at[0], bare=True) for at in LONE_COMMAND.finditer(marked, *line.span())]
        else:
            formulas.append(Formula(*line.span(), line[0], bare=True))
    return formulas


def _without_marks(latex: str) -> str:
    if latex.isascii():
        return latex
    for kind, sign in (("sup", "^{"), ("sub", "_{")):
        latex = latex.replace(OPEN[kind], sign).replace(CLOSE[kind], "}")
    return MARK.sub("", latex)


def with_math_rendered(marked: str, formulas: list[Formula]) -> str:
    """The marked text with a rendered line, of the kind `math`, in the place of each formula."""
    render_all([formula.latex for formula in formulas])
    pieces, done = [], 0
    for formula in formulas:
        line = rendered(formula.latex, mend=not formula.bare)
        if formula.bare and (not line or UNKNOWN in line):
            continue
        # Whatever else opened or closed inside the formula still does.
        marks = _OTHER_MARK.findall(marked, formula.start, formula.end)
        math = mark("math", formula.latex if line is None else line) + "".join(marks)
        if "\\tag" in formula.latex or "eqno" in formula.latex:
            math += "".join(mark("optional", f" {_number(tag)}") for tag in TAG.finditer(formula.latex))
        pieces += [marked[done : formula.start], f"{BREAK}{math} " if formula.display else math]
        done = formula.end
    return "".join(pieces) + marked[done:]


def _number(tag: re.Match[str]) -> str:
    number = re.sub(r"\\[a-zA-Z]*+|[{}$\s]", "", tag[2] or tag[3] or "")
    return number if tag[1] or number.startswith("(") or tag[3] else f"({number})"


_OWN_MARKS = mark("math", "") + mark("sup", "") + mark("sub", "")
_OTHER_MARK = re.compile(f"[{MARKS}](?<![{_OWN_MARKS}])")
# For each source, its line, and its line once mended. None is what KaTeX cannot parse.
_remembered: dict[str, tuple[str | None, str | None]] = {}


def rendered(latex: str, mend: bool = False) -> str | None:
    """The line for some LaTeX, or None if KaTeX cannot parse it. With `mend`, a slip in its syntax is forgiven."""
    line, mended = _remembered.get(latex) or _render([latex])[latex]
    return mended if mend else line


def render_all(sources: Iterable[str]) -> None:
    """Render ahead of `rendered`. One call to V8 for many expressions is far quicker than one for each."""
    if new := [source for source in dict.fromkeys(sources) if source not in _remembered]:
        _render(new)


def _render(sources: list[str]) -> dict[str, tuple[str | None, str | None]]:
    lines = dict(zip(sources, _katex(sources), strict=True))
    broken = [source for source, line in lines.items() if line is None]
    mended = dict(zip(broken, _katex([_mend(source) for source in broken]), strict=True))
    both = {source: (line, mended.get(source, line)) for source, line in lines.items()}
    _remembered.update(both)
    return both


def forget() -> None:
    """Keep memory flat over a long run."""
    if len(_remembered) > MAX_REMEMBERED:
        _remembered.clear()


def _mend(latex: str) -> str:
    """The same symbols without what often stops KaTeX: environments, unpaired fences and braces, double scripts."""
    latex = re.sub(r"\\begin\{(?:array|alignat\*?)\}\{[^{}]*\}|\\(?:begin|end)\{[^{}]*\}", " ", latex)
    latex = re.sub(
        r"\\(?:left|right|middle|[bB]igg?[lrm]?|(?:no)?limits|hline)(?![a-zA-Z])\.?|(?<!\\)[&#$]", " ", latex
    )
    depth, pieces = 0, []
    for token in re.findall(r"\\.|[^\\]", latex, re.DOTALL):
        depth += (token == "{") - (token == "}")
        pieces.append("{}" + token if token in "^_" else token if depth >= 0 else "")
        depth = max(depth, 0)
    return "".join(pieces) + "{}{}" + "}" * depth


def for_katex(latex: str) -> str:
    """The same math without its number, and without spellings that KaTeX would take for something else."""
    if "\\\\" in latex and DOUBLED_COMMAND.search(latex) and not SINGLE_COMMAND.search(latex):  # as JSON writes it
        latex = latex.replace("\\\\", "\\")
    if "\\tag" in latex or "eqno" in latex or "{array}" in latex:
        latex = ARRAY_COLUMNS.sub(r"\\begin{array}{c}", TAG.sub(" ", latex))
    if "\\_" in latex or "\\*" in latex:
        latex = ESCAPED.sub(lambda found: found[1] or found[2], latex)
    latex = "\\,".join(SPACE_IN_NUMBER.split(latex))
    if "%" in latex:  # to TeX it starts a comment, but after a number, or on the last line, it means a percentage
        latex = re.sub(r"(?<!\\)%", r"\\%", re.sub(r"(?<![\\\d])(?<!\d )%[^\n]*+\n", " ", latex))
    return latex


def _katex(sources: list[str]) -> list[str | None]:
    if not sources:
        return []
    short = [for_katex(source) if len(source) <= MAX_LATEX else "}" for source in sources]
    lines: list[str | None] = javascript.call(SCRIPTS, "render", short, SIGNS)
    return lines
