"""The one converter from Markdown to HTML. It changes markup only: what a parser wrote as text stays text.

Math is set aside while markdown-it reads the rest, and put back as it was written, delimiters included.
"""

import html
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from opb.document.wrapping import unwrap, without_tokens

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore

MAX_CHARACTERS = 1_000_000
MAX_RUN = 4_000  # characters of one paragraph that markdown-it reads at a time

# Noncharacters, which Unicode reserves for a program's own use.
ASIDE, END, BORDER = "\ufdd0", "\ufdd1", "\ufdd2"

# Each body stops at the next opener of its kind, which keeps the search linear.
_INSIDE = rf"(?!\n[ \t]*\n|</[a-z]|<br|<t[dhr]\b)(?:\\[^{BORDER}]|[^\\`{BORDER}])"
_DOLLAR_BODY = rf"(?:(?!\$){_INSIDE})"
_ENVIRONMENT = r"(?:equation|align|aligned|gather|multline|eqnarray|array|cases|[pbv]?matrix)\*?"
_VERBATIM = re.compile(
    rf"""(?=[\\$<]) (?:
      (?P<escape> \\[\\$] | \\\[ [\d,\s–-]++ \\\] )                           # not math: \$5 and \[12\]
    | (?P<markup> <math\b (?:(?!</?math\b).)*+ </math> )
    | \$\$ \s*+ {_DOLLAR_BODY}++ \s*+ \$\$
    | \\\[ \s*+ (?:(?!\\[\[\]]){_INSIDE})++ \s*+ \\\]
    | \\\( (?:(?!\\[()]){_INSIDE})++ \\\)
    | \\begin\{{(?P<name>{_ENVIRONMENT})\}} (?:(?!\\(?:begin|end)\{{(?P=name)\}}){_INSIDE})*+ \\end\{{(?P=name)\}}
    | \$ (?={_DOLLAR_BODY}*?(?:\\[a-zA-Z,;{{]|\^|_\{{)) {_DOLLAR_BODY}++ \$(?!\d)  # LaTeX, however it is spaced
    | \$ (?![\s)]|\d[^$\s]*+\s) {_DOLLAR_BODY}++ (?<!\s)\$(?!\d)               # any other that is no price
    | < (?:[\w.+-]++@|https?://) [^\s<>{BORDER}]++ >
    )""",
    re.VERBOSE | re.DOTALL,
)
_LATEX_COMMAND = re.compile(r"\\[a-zA-Z]{2,}+[{_^]")
_LATEX_MARK = re.compile(r"\\[\\,;:!{}]|(?<!\\)_(?=[{\\])|(?<=[{^])\*")
_DATA_URL = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")
_PLACEHOLDER = re.compile(rf"{ASIDE}(\d+){END}")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+")
_PIPE = re.compile(r"(?<!\\)\|")
# A run ends at the best place in reach: a line's end, a tag, a space, or anywhere outside a placeholder.
_RUN_ENDS = (r"(?:\Z|(?<=\n))", "(?=<)", "(?= )", rf"(?!\d{{0,7}}{END})")
_RUN = re.compile("|".join(f".{{1,{MAX_RUN}}}{end}" for end in _RUN_ENDS), re.DOTALL)


def to_html(markdown: str) -> str:
    if len(markdown) > MAX_CHARACTERS:
        return html.escape(markdown)  # a runaway: the scorer fails it for its length
    text, language = unwrap(re.sub(f"[{ASIDE}{END}{BORDER}]", "", markdown))
    text = without_tokens(text)
    if language == "html":
        return text
    kept: list[str] = []
    text = _set_aside(text, kept)
    return _PLACEHOLDER.sub(lambda match: kept[int(match[1])], _parser().render(text))


def _set_aside(text: str, kept: list[str]) -> str:
    """Swap what Markdown would damage for placeholders, and add its HTML to `kept`."""

    def keep(match: re.Match[str]) -> str:
        if match.lastgroup == "escape":
            return match[0]
        written = match[0].replace(BORDER, "")
        if match.lastgroup != "markup":
            written = _BARE_AMPERSAND.sub("&amp;", written).replace("<", "&lt;").replace(">", "&gt;")
        kept.append(written if match.lastgroup == "markup" else written.replace('"', "&quot;"))
        return f"{ASIDE}{len(kept) - 1}{END}"

    text = _VERBATIM.sub(keep, _mark_cell_borders(text)).replace(BORDER, "")
    lines = [_LATEX_MARK.sub(keep, line) if _LATEX_COMMAND.search(line) else line for line in text.split("\n")]
    return _DATA_URL.sub(keep, "\n".join(_widen_tables(lines)))


def _tables(lines: list[str]) -> list[range]:
    """The lines of each pipe table: its header, its rule and its rows."""
    tables = []
    start = None
    for number, line in enumerate([*lines, ""]):
        if start is not None and "|" not in line:
            tables.append(range(start, number))
            start = None
        elif start is None and number and "|" in lines[number - 1] and _TABLE_RULE.fullmatch(line):
            start = number - 1
    return tables


def _width(row: str) -> int:
    return len(_PIPE.findall(row.strip().removeprefix("|").removesuffix("|"))) + 1


def _mark_cell_borders(text: str) -> str:
    """Keep math from spanning cells, as in `| US$ | C$ |`. Only a row with pipes to spare can hold a `$|x|$`."""
    lines = text.split("\n")
    for table in _tables(lines):
        columns = _width(lines[table[1]])
        for number in table:
            fits = _width(lines[number]) <= columns
            lines[number] = (_PIPE.sub(BORDER + "|", lines[number]) if fits else lines[number]) + BORDER
    return "\n".join(lines)


def _widen_tables(lines: list[str]) -> list[str]:
    """Markdown drops the cells beyond a table's header, and reads no table if the header and its rule differ."""
    for table in _tables(lines):
        header, rule = table[:2]
        columns = max(_width(lines[number]) for number in table if number != rule)
        if columns * len(table) > 2 * sum(len(lines[number]) for number in table):
            lines[rule] = ""  # nearly all its cells would be padding, at a cost far beyond its length: read it as text
        elif not columns == _width(lines[header]) == _width(lines[rule]):
            lines[header] = lines[header].rstrip().removesuffix("|") + "|" + " |" * (columns - _width(lines[header]))
            lines[rule] = "|" + "---|" * columns
    return lines


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Off: indented code, since parsers indent prose; link definitions, which would swallow `[1]: Smith`.
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable(["code", "reference", "autolink"])
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]  # it would encode placeholders
    parser.core.ruler.at("inline", _read_inline)
    parser.add_render_rule("list_item_open", _render_item)
    return parser


def _read_inline(state: "StateCore") -> None:
    """Read a long paragraph in runs: markdown-it takes quadratic time over one that is full of unclosed markup."""
    for token in state.tokens:
        if token.type == "inline":
            token.children = []
            for run in _RUN.findall(token.content):
                token.children += state.md.inline.parse(run, state.md, state.env, [])


def _render_item(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    """Keep each item's written number, where Markdown would count from the first."""
    if tokens[index].info:
        tokens[index].attrSet("value", int(tokens[index].info))
    return renderer.renderToken(tokens, index, options, env)
