"""Splitting a formula of several lines into its rows, which are scored one by one."""

import re
from collections.abc import Iterator

from opb.scorers.omnidocbench.normal import without_delimiters, without_tags

_STRUCTURE = re.compile(
    r"\\begin\s*+\{[^{}]*+\}|\\end\s*+\{[^{}]*+\}|\\\\(?:\[-?[\d.]++\s*+[a-z]{2}\])?|\\.|[{}&]", re.S
)
_OPENING = re.compile(
    r"(?P<brace>\\left\s*+(?:\\\{|\\lbrace)\s*+)?\\begin\s*+\{(?P<name>array|cases|split|alignedat"
    r"|(?:aligned|align|gather|gathered|multline|flalign|eqnarray)\*?)\}"
)
_ARGUMENT = re.compile(r"\s*+(?:\[[tbc]\])?\s*+\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_CLOSING_BRACE = re.compile(r"\s*+\\right\s*+(?:\.|\\\}|\\rbrace)\s*+$")
_LABEL = re.compile(r"(?:\\q?quad|\\[,; ]|\s){0,20}+(?:\(\s*+[\w.-]{1,8}\s*+\)|\\text\{\s*+\([\w.-]{1,8}\)\s*+\})\s*+$")
_LOGIC = re.compile(r"\\(?:Rightarrow|Leftrightarrow|Longrightarrow|implies|iff|therefore|because|forall|exists)")
_CONTINUES = re.compile(r"[\s&{]*+(?:\d|\\(?:[lL]ong)?[rR]ightarrow|\\xrightarrow|\\to\b)")


def split_rows(latex: str) -> list[str]:
    """The rows, or nothing if the formula stays whole."""
    if "\\\\" not in latex:
        return []
    body = without_tags(without_delimiters(latex)).strip()
    opening = _OPENING.match(body)
    rows = (opening and _environment_rows(body, opening)) or _rows(body)
    return rows if len(rows) > 1 else []


def _environment_rows(body: str, opening: re.Match[str]) -> list[str]:
    name, start = opening["name"], opening.end()
    ends = (sign for sign in _top_level(body, start) if sign[0].startswith("\\end"))
    if not (end := next(ends, None)):
        return []
    rest = "" if _CLOSING_BRACE.match(body, end.end()) else body[end.end() :]
    columns = ""
    if name in ("array", "alignedat") and (argument := _ARGUMENT.match(body, start)):
        columns, start = re.sub(r"\{[^{}]*\}|[^lcrp]", "", argument[1]), argument.end()
    rows = _rows(body[start : end.start()])
    if not rows or _stays_whole(name, columns, bool(opening["brace"]), rows):
        return []
    rows[-1] = f"{rows[-1]} {_LABEL.sub('', rest).strip()}".strip()
    return rows


def _stays_whole(name: str, columns: str, braced: bool, rows: list[str]) -> bool:
    nested = any("\\begin" in row for row in rows)
    continued = any(_CONTINUES.match(row) for row in rows[1:])
    if name == "cases":
        return any(len(cells(row)) > 1 for row in rows) or not any(map(_LOGIC.search, rows))
    if nested and continued:
        return True
    if name == "array":
        if len(columns) != 1 and not (len(columns) == 2 and columns != "cc"):
            return True
        return braced and set(columns) == {"l"}
    left_sides = sum(len(parts) > 1 and bool(parts[0].strip()) for parts in map(cells, rows))
    return braced and (nested or continued or left_sides >= 2 or any("\\text" in row for row in rows[1:]))


def _rows(latex: str) -> list[str]:
    return [row.strip() for row in _split(latex, "\\\\") if row.strip()]


def cells(row: str) -> list[str]:
    return _split(row, "&")


def _split(latex: str, separator: str) -> list[str]:
    cuts = [edge for sign in _top_level(latex) if sign[0].startswith(separator) for edge in sign.span()]
    edges = [0, *cuts, len(latex)]
    return [latex[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _top_level(latex: str, start: int = 0) -> Iterator[re.Match[str]]:
    """The signs outside all braces and environments, and any end of an environment that began before `start`."""
    braces = environments = 0
    for sign in _STRUCTURE.finditer(latex, start):
        text = sign[0]
        if text in ("{", "}"):
            braces = max(0, braces + (1 if text == "{" else -1))
        elif text.startswith("\\begin"):
            environments += 1
        elif text.startswith("\\end") and environments:
            environments -= 1
        elif not environments and (not braces or text.startswith("\\end")):
            yield sign
