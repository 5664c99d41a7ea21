"""Tables in the notations that parsers use, rewritten as HTML: pipes, OTSL, and LaTeX's `tabular` and `array`.

A table becomes one line. What its cells hold stays Markdown.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

PIPE = re.compile(r"\|(?<!\\\|)")
PIPE_LINES = re.compile(r"(?:^[^\n|]*+\|[^\n]*+(?:\n|\Z)(?:[ \t]*+[-+=][-+=: ]{2,}+\n)?){2,}+", re.MULTILINE)
RULE = re.compile(r"[ \t|+]*+[-:=—–─_][-=—–─_ \t|:+]*+")
ABSOLUTE_VALUE = re.compile(r"\|[^\s|][^|]*+(?<!\s)\|(?: [=+≤≥<>] |[=+≤≥])")
SPACED_ROWS = re.compile(r"^\|[^\n]*+\n\n\|[ :]*+--[-|: ]*+(?:\n\n\|[^\n]*+(?!\n\n\|[ :]*+--))++", re.MULTILINE)
BLANK_AFTER_RULE = re.compile(r"(--[ :]*+\|\n)\n(?=\|[^\n]*+(?!\n++\|[ :]*+--))")
RULE_IN_A_LINE = re.compile(r"\|(?: ?|\\n)(\|(?: *+:?-{2,}+:? *+\|){2,}+)(?: ?|\\n)\|")
KEEPS_PIPES = re.compile(
    r"\$[^\s$][^$]{0,300}+(?<!\s)\$(?!\d)|\$ [^$]{0,300}+(?<= )\$|\\\(.{0,300}?\\\)|`[^`]{0,300}+`"
)

ROWS_ALONE = re.compile(r"^<t(?:[dr]|head|body)\b(?=[^<>]*+>)(?:.*</t(?:[dhr]|body)>|.*+)", re.MULTILINE | re.DOTALL)

_TOKENS = "fcel|ecel|lcel|ucel|xcel|ched|rhed|srow|nl"
OTSL_TOKEN = re.compile(rf"<({_TOKENS})/?>")
OTSL = re.compile(
    rf"(?:<nl/?>(?:\s*+(?=<(?:{_TOKENS})))?|<(?:{_TOKENS})/?>(?:[^<\n]++|<(?!/otsl|(?:{_TOKENS})/?>)|\n(?!\n))*+){{2,}}+"
)

_GROUP = r"\{(?:[^{}\\]++|\\.|\{(?:[^{}\\]++|\\.|\{[^{}]*+\})*+\})*+\}"
_OPTION = r"(?:\s*+\[[^\[\]\n]{0,20}+\])?\s*+"
TABULAR_EDGE = re.compile(
    rf"\\begin\{{(?:tabular[x*]\}}\s*+{_GROUP}|(?:tabular|longtable)\}}){_OPTION}(?:{_GROUP})?"
    r"|(\\end)\{(?:tabular[x*]?|longtable)\}"
)
ARRAY = re.compile(
    rf"(?:\$\$|\\\[)\s*+\\begin\{{array\}}\s*+({_GROUP})((?:[^\\$]++|\\(?!(?:begin|end)\{{array).)*+)"
    r"\\end\{array\}\s*+(?:\$\$|\\\])",
    re.DOTALL,
)
ROW_OF_WORDS = re.compile(r"\s*+(?:\\hline)?[\s&]*+(?:\\text(?:bf)?\s*+\{[^{}]*+\}[\s&]*+){2,}+\\\\")
AROUND_TABULAR = re.compile(
    rf"\\(?:begin|end)\{{(?:table\*?|center)\}}(?:\[\w*+!?\w*+\])?|\\centering\b|\\label{_GROUP}|\\caption({_GROUP})"
)
LATEX_RULE = re.compile(
    r"\\(?:hline|(?:top|mid|bottom)rule|addlinespace|end(?:first)?head)\b|\\c(?:line|midrule)(?:\(\w*+\))?\{[\d -]*+\}"
)
LATEX_LOOK = re.compile(
    r"\\(?:row|cell)color(?:\[\w*+\])?\{[^{}]*+\}|\\(?:bf|it|bfseries|itshape|small|footnotesize|centering)\b\s*+"
)
LATEX_BORDER = re.compile(r"\\\\(?:\[[\d.-]++\w\w\])?|\\tabularnewline|\\(?:begin|end)\b|\\.|&(?!\w{2,6};)|[{}]")
MULTICOLUMN = re.compile(rf"\\multicolumn\s*+\{{\s*+(\d{{1,3}})\s*+\}}\s*+{_GROUP}\s*+({_GROUP})")
MULTIROW = re.compile(rf"\\multirow{_OPTION}\{{\s*+(\d{{1,3}})\s*+\}}{_OPTION}(?:\*|{_GROUP}){_OPTION}({_GROUP})")
STACK = re.compile(rf"\\(?:makecell|shortstack|thead){_OPTION}({_GROUP})")


@dataclass(slots=True)
class _Cell:
    text: str
    header: bool = False
    rows: int = 1
    columns: int = 1


def with_tables_as_html(markdown: str) -> str:
    if "cel>" in markdown or "<ched>" in markdown:
        markdown = OTSL.sub(lambda table: _html(_otsl_rows(table[0])), markdown)
    if r"\begin{tabular" in markdown or r"\begin{longtable" in markdown:
        markdown = _with_tabulars(markdown)
    if r"\begin{array}" in markdown:
        markdown = ARRAY.sub(_array, markdown)
    if "<t" in markdown and "<table" not in markdown.lower() and (rows := ROWS_ALONE.search(markdown)):
        markdown = f"{markdown[: rows.start()]}<table>{rows[0]}</table>{markdown[rows.end() :]}"
    if "|" in markdown:
        if "|\n\n|" in markdown:
            markdown = SPACED_ROWS.sub(lambda table: table[0].replace("\n\n", "\n"), markdown)
            markdown = BLANK_AFTER_RULE.sub(r"\1", markdown)
        if RULE_IN_A_LINE.search(markdown):
            markdown = "\n".join(map(_as_rows, markdown.split("\n")))
        markdown = PIPE_LINES.sub(_pipe_table, markdown)
    return markdown


def _html(rows: list[list[_Cell]]) -> str:
    def element(cell: _Cell) -> str:
        tag, sizes = "th" if cell.header else "td", (("rowspan", cell.rows), ("colspan", cell.columns))
        spans = "".join(f' {name}="{size}"' for name, size in sizes if size > 1)
        return f"<{tag}{spans}>{' '.join(cell.text.split())}</{tag}>"

    return "\n<table>" + "".join(f"<tr>{''.join(map(element, row))}</tr>" for row in rows) + "</table>\n"


def _as_rows(line: str) -> str:
    """A pipe table that has lost its line breaks. Its rule row tells how many cells each row has."""
    rule = RULE_IN_A_LINE.search(line)
    if not rule:
        return line
    pieces, step = PIPE.split(line), rule[1].count("|")
    if len(pieces) % step != 1 or any(piece.strip() not in ("", "\\n") for piece in pieces[step:-1:step]):
        return line
    rows = (f"|{'|'.join(pieces[at + 1 : at + step])}|" for at in range(0, len(pieces) - 1, step))
    return "\n".join([pieces[0], *rows, pieces[-1]])


def _pipe_table(found: re.Match[str]) -> str:
    """Lines that each have a pipe. They are a table if one is a rule, or if pipes enclose them all alike."""
    lines = [line.strip() for line in found[0].rstrip("\n").split("\n")]
    in_math = found.string.endswith(("$$\n", "\\[\n"), 0, found.start()) and not any(map(RULE.fullmatch, lines))
    if in_math or lines[0].startswith((">", "<t", "</t")):
        return found[0]
    rule = next((at for at, line in enumerate(lines) if RULE.fullmatch(line) and _is_rule(lines, at)), None)
    if rule is None:
        start, end = _rows_without_rule(lines)
        if end - start < 2:
            return found[0]
        head, body = [], lines[start:end]
        columns = min(len(_split(line)) for line in body)
    else:
        start, end = max(rule - 1, 0), len(lines)
        while start and lines[start - 1][0] == "|":
            start -= 1
        head = lines[start:rule]
        body = [line for line in lines[rule + 1 :] if "|" in line and not (line == lines[rule] and "---" in line)]
        columns = len(_split(lines[rule]))
        if head and head[0][0] != "|" == lines[rule][0] and len(_split(head[0])) > columns:  # a caption on its line
            caption, _, head[0] = head[0].partition("|")
            lines[start], start = caption, start + 1
    head = [line for line in head if line.strip("| ")]  # Markdown needs a header row where the table has none
    rows = [_split(line, columns) for line in head + body]
    width = max(map(len, rows), default=0)
    if width * len(rows) > 2 * len(found[0]):  # nearly all its cells would be padding, at a cost beyond its length
        width = 0
    html = []
    for number, row in enumerate(rows):
        tag = "th" if number < len(head) else "td"
        cells = f"</{tag}><{tag}>".join([*map(str.strip, row), *[""] * (width - len(row))])
        html.append(f"<tr><{tag}>{cells}</{tag}></tr>")
    return "\n".join([*lines[:start], f"<table>{''.join(html)}</table>", *lines[end:], ""]) if rows else found[0]


def _rows_without_rule(lines: list[str]) -> tuple[int, int]:
    """Lines that each open with a pipe; or three or more with the same number of short cells, and a number in one."""
    opened = [at for at, line in enumerate(lines) if line[0] == "|" and line.count("|") > 1 + (line[-1] == "|")]
    if opened and opened[-1] - opened[0] < len(opened):
        is_math = any(ABSOLUTE_VALUE.match(lines[at]) for at in opened)
        return (0, 0) if is_math else (opened[0], opened[-1] + 1)
    rows = [line.split(" | ") for line in lines]
    cells = [cell for row in rows for cell in row]
    is_even = len(rows) > 2 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and max(map(len, cells)) < 40
    return (0, len(lines)) if is_even and any(re.fullmatch(r"\W?[\d.,]+%?", cell) for cell in cells) else (0, 0)


def _is_rule(lines: list[str], at: int) -> bool:
    """Further down, dashes are a row of cells that have no value. Without a pipe, they may underline a heading."""
    if "|" not in lines[at]:
        return lines[at - 1][0] == "|" and at + 1 < len(lines)
    if "_" in lines[at]:  # or they are blanks to fill in
        return at == 1 and " " not in lines[at] and not any(map(RULE.fullmatch, lines[2:]))
    return at == 1 or "--" in lines[at] or lines[at - 1][0] != "|" or lines[0][0] != "|"


def _split(row: str, columns: int | None = None) -> list[str]:
    """Only a row with pipes to spare can hold a `$|x|$`. In `| US$ | C$ |` there is no math."""
    row = row.removeprefix("|")
    row = row[:-1] if row.endswith("|") and not row.endswith("\\|") else row
    cells = PIPE.split(row) if "\\|" in row else row.split("|")
    if columns is None or len(cells) <= columns:
        return cells
    hidden = KEEPS_PIPES.sub(lambda kept: "x" * len(kept[0]), row)
    borders = [-1, *(pipe.start() for pipe in PIPE.finditer(hidden)), len(row)]
    return [row[start + 1 : end] for start, end in pairwise(borders)] if len(borders) > columns else cells


def _otsl_rows(otsl: str) -> list[list[_Cell]]:
    """Each token is a slot of the grid: a cell, or more of the cell to its left (l), above it (u) or both (x)."""
    rows: list[list[_Cell]] = [[]]
    above: list[_Cell] = []
    slots: list[_Cell] = []
    pieces = OTSL_TOKEN.split(otsl)
    for token, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if token == "nl":
            rows.append([])
            above, slots = slots, []
        elif token in ("ucel", "xcel") and len(slots) < len(above):
            cell = above[len(slots)]
            cell.rows += not slots or slots[-1] is not cell
            slots.append(cell)
        elif token == "lcel" and slots:
            slots[-1].columns += slots[-1].rows == 1
            slots.append(slots[-1])
        else:
            slots.append(_Cell(text.replace("\n", "<br>").removesuffix("<br>"), token in ("ched", "rhed")))
            rows[-1].append(slots[-1])
    return rows if slots else rows[:-1]


def _with_tabulars(markdown: str) -> str:
    """A tabular inside another is a cell's lines. One that is never ended runs to the end."""
    stack: list[list[str]] = [[]]
    done = 0
    for edge in TABULAR_EDGE.finditer(markdown):
        stack[-1].append(markdown[done : edge.start()])
        done = edge.end()
        if not edge[1]:
            stack.append([])
        elif len(stack) > 1:
            body = "".join(stack.pop())
            stack[-1].append(_html(_tabular_rows(body)) if len(stack) == 1 else _stacked(body))
    stack[-1].append(markdown[done:])
    unended = "".join(piece for pieces in stack[1:] for piece in pieces)
    markdown = "".join(stack[0]) + (_html(_tabular_rows(unended)) if unended else "")
    markdown = re.sub(r"(?:\$\$|\\\[)\s*+(<table>[^\n]*+)\s*+(?:\$\$|\\\])", r"\n\1\n", markdown)
    return AROUND_TABULAR.sub(lambda found: f"\n{found[1][1:-1]}\n" if found[1] else "", markdown)


def _array(found: re.Match[str]) -> str:
    """An `array` that stands alone is a table if it is ruled both ways, or its first row is words."""
    columns, body = found.groups()
    if "&" not in body or not ((r"\hline" in body and "|" in columns) or ROW_OF_WORDS.match(body)):
        return found[0]
    return _html(_tabular_rows(body, is_math=True))


def _stacked(latex: str) -> str:
    return LATEX_RULE.sub("", latex).replace("\\\\", "<br>").replace(" & ", " ").strip().removesuffix("<br>")


def _tabular_rows(body: str, is_math: bool = False) -> list[list[_Cell]]:
    written: list[list[str]] = [[]]
    depth = done = 0
    for border in LATEX_BORDER.finditer(body):
        sign = border[0]
        depth = max(depth + (sign in ("{", r"\begin")) - (sign in ("}", r"\end")), 0)
        if not depth and (sign == "&" or sign.startswith(("\\\\", r"\tabularnewline"))):
            written[-1].append(body[done : border.start()])
            done = border.end()
            written += [] if sign == "&" else [[]]
    written[-1].append(body[done:])
    if len(written[-1]) == 1 and not LATEX_RULE.sub("", written[-1][0]).strip():
        written.pop()
    ruled = (at for at, row in enumerate(written[:4]) if at and re.search(r"\\(?:hline|midrule)", row[0]))
    header_rows = next(ruled, 0)
    rows: list[list[_Cell]] = []
    spanned: dict[int, int] = {}  # for a column, the row at which a \multirow ends
    for number, row in enumerate(written):
        rows.append([])
        column = 0
        for latex in row:
            cell = _tabular_cell(latex, number < header_rows, is_math)
            if cell.text or spanned.get(column, 0) <= number:  # LaTeX leaves an empty cell under a \multirow
                rows[-1].append(cell)
                spanned |= dict.fromkeys(range(column, column + cell.columns), number + cell.rows)
            column += cell.columns
    return rows


def _tabular_cell(latex: str, header: bool, is_math: bool) -> _Cell:
    cell = _Cell(LATEX_LOOK.sub("", LATEX_RULE.sub("", latex)).strip(), header)
    if found := MULTICOLUMN.fullmatch(cell.text):
        cell.columns, cell.text = int(found[1]), found[2][1:-1].strip()
    if found := MULTIROW.fullmatch(cell.text):
        cell.rows, cell.text = int(found[1]), found[2][1:-1].strip()
    cell.text = STACK.sub(lambda stack: _stacked(stack[1][1:-1]), cell.text)
    if is_math:
        cell.text = cell.text and f"\\({cell.text} \\)"
    elif "$" not in cell.text and "\\(" not in cell.text:
        cell.text = re.sub(r"(?<=\w)~(?=\w)", " ", re.sub("-{2,3}", "–", cell.text))
        cell.text = cell.text[1:-1] if re.fullmatch(_GROUP, cell.text) else cell.text
    return cell
