"""HTML, parsed as a browser parses it and walked once into marked text, tables, headings and images."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from opb.document.fold import compatible
from opb.document.loops import LOOPED
from opb.document.marks import BLOCK, BREAK, CLOSE, MARKS, OPEN, mark

MAX_CHARACTERS = 1_000_000
MAX_TEXT = 200_000
MAX_ELEMENTS = 50_000
MAX_NESTING = 200
TOO_MANY_ELEMENTS = f"runaway output: more than {MAX_ELEMENTS:,} elements"
TOO_MUCH_TEXT = f"runaway output: more than {MAX_TEXT:,} characters of text"
TOO_DEEP = f"runaway output: nesting of more than {MAX_NESTING}"


class Unreadable(Exception):
    """An output that is missing, malformed or a runaway. The tests that read it fail, with this as their reason."""


def tag_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = tag_names("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | tag_names(
    "address article aside blockquote caption center dd details dialog div dl dt fieldset figcaption figure footer "
    "form header hgroup hr legend li main menu nav ol option p pre section summary table td textarea th tr ul"
)
UNSEEN = tag_names("-comment head noscript script style template title")
KIND_OF_TAG = {
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("s", "del", "strike"), "strike"),
    **dict.fromkeys(("code", "pre"), "code"),
    **dict.fromkeys(("figure", "svg"), "figure"),
    **{"u": "underline", "ins": "inserted", "sup": "sup", "sub": "sub", "figcaption": "caption", "table": "table"},
}
KIND_OF_STYLE = {
    "bold": re.compile(r"font-weight:(bold|[6-9]00)"),
    "italic": re.compile(r"font-style:(italic|oblique)"),
    "underline": re.compile(r"text-decoration(-line)?:[a-z-]{0,30}underline"),
    "strike": re.compile(r"text-decoration(-line)?:[a-z-]{0,30}line-through"),
    "sup": re.compile(r"vertical-align:super"),
    "sub": re.compile(r"vertical-align:sub"),
}
# MathML as LaTeX, so that one reader serves both. An element that is not here stands for its children.
LATEX_OF_MATHML = {
    "mfrac": r"\frac{%s}{%s}",
    "mroot": r"\nthroot{%s}{%s}",
    "msub": "{%s}_{%s}",
    "msup": "{%s}^{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "munder": "{%s}_{%s}",
    "mover": r"\withover{%s}{%s}",
    "munderover": "{%s}_{%s}^{%s}",
}

_ATTRIBUTE = r"""\s*+[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?"""
_TAG_REST = rf"""/?[a-zA-Z][\w:-]*+(?:(?:{_ATTRIBUTE}){{0,100}}+[\s/]*+>|\s+[\w-]+=["'][^<>]{{0,2000}}+>)"""
STRAY_BRACKET = re.compile(rf"<(?!/?(?:t[dhr]|p)>|{_TAG_REST}|!--|![a-zA-Z]|\?[a-z])")
# A browser shows a space here, but the number that opens a line is no part of the one that ends the line before.
NEW_LINE = "\x1f"  # in the source, until the walk is over
LINE_OPENS_WITH_DIGIT = re.compile(rf"{NEW_LINE}(?=[ ${MARKS}]*+(?:[.,] )?\d)")
ENDS_WITH_NUMBER = re.compile(rf"\d[ ${MARKS}]*+(?:[.,/][ {MARKS}]*+)?\Z")
CELL_OPENS, CELL_CLOSES = BLOCK + OPEN["cell"], CLOSE["cell"] + BLOCK
DESCRIPTION_CLASS = re.compile(r"\b(?:img|image)-(?:alt|description)\b")
SELECT = re.compile(r"<(/?)[sS](?i:elect)\b")
# Controls, private use (which holds our marks) and surrogates.
NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\uf8ff]")
# Tags that stay open until they are closed; and of them, those that a parser opens again in each later block.
LASTING_TAG = re.compile(r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|[bh]r|img|input|col|wbr|option)\b)[a-z][^<>]*+(?<!/)>", re.I)
REOPENED_TAG = re.compile(r"<(/?)(?:[bisu]|big|code|em|font|small|strike|strong|tt)\b[^<>]*+>", re.I)


class WrittenCell(msgspec.Struct, gc=False):
    """A `td` or `th`. It is the page's `index`-th span of the kind `cell`."""

    index: int
    header: bool
    rows: int = 1
    columns: int = 1
    has_image: bool = False


@dataclass
class Document:
    marked: str = ""
    tables: list[list[list[WrittenCell]]] = field(default_factory=list)  # outside figures; each a list of rows
    levels: list[int] = field(default_factory=list)  # one for each span of the kind `heading`
    alts: list[str] = field(default_factory=list)
    block_in_cell: str | None = None
    looped: bool = False  # a loop was taken out of its end


def read_html(html: str, alt_as_text: bool = False) -> Document:
    if len(html) > MAX_CHARACTERS:
        raise Unreadable(f"runaway output: more than {MAX_CHARACTERS:,} characters")
    html = STRAY_BRACKET.sub("&lt;", NOT_TEXT.sub("", html))
    html = SELECT.sub(r"<\1label", html)  # the parser rereads a `select` for each option
    _refuse_unclosed(html)
    walker = _Walker(alt_as_text, has_references="&#" in html)
    body = LexborHTMLParser("<body>" + html).body
    if body is not None:
        walker.children(body, 0)
    walker.document.looped = LOOPED in html
    walker.document.marked = LINE_OPENS_WITH_DIGIT.sub(_line_break, "".join(walker.parts)).replace(NEW_LINE, " ")
    if walker.characters > MAX_TEXT // 20 and len(compatible("NFKC", walker.document.marked)) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)  # one ligature can stand for eighteen letters
    return walker.document


def _line_break(line: re.Match[str]) -> str:
    return BREAK if ENDS_WITH_NUMBER.search(line.string, max(line.start() - 10, 0), line.start()) else " "


def _refuse_unclosed(html: str) -> None:
    """Stop what would stall the parser, whose work is the tags times those left open. The walk has the exact limits."""
    tags = html.count("<") - html.count("</") - html.count("<!")
    if tags > 2 * MAX_ELEMENTS:
        raise Unreadable(TOO_MANY_ELEMENTS)
    if tags < 500:
        return
    unclosed = _most_open(LASTING_TAG, html)
    if unclosed > MAX_NESTING and unclosed * tags > 40 * MAX_ELEMENTS:
        raise Unreadable(TOO_DEEP)
    distinct = {tag[0] for tag in REOPENED_TAG.finditer(html) if not tag[1]}  # three of a kind are opened again
    if min(_most_open(REOPENED_TAG, html), 3 * len(distinct)) * tags > 8 * MAX_ELEMENTS:
        raise Unreadable(TOO_MANY_ELEMENTS)


def _most_open(tag: re.Pattern[str], html: str) -> int:
    return max(
        accumulate(tag.findall(html), lambda count, closes: max(count - 1, 0) if closes else count + 1, initial=0)
    )


@lru_cache(maxsize=256)
def _whole_number(value: str | None, default: int) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", value or "")
    return int(digits[1]) if digits else default


@lru_cache(maxsize=256)
def _kinds_of_style(style: str) -> list[str]:
    return [kind for kind, pattern in KIND_OF_STYLE.items() if pattern.search(style)]


@cache
def _with(inside: frozenset[str], more: str) -> frozenset[str]:
    return inside | {more}


class _Walker:
    def __init__(self, alt_as_text: bool, has_references: bool) -> None:
        self.alt_as_text = alt_as_text
        self.has_references = has_references  # `&#57344;` brings back what NOT_TEXT removed
        self.document = Document()
        self.parts: list[str] = []
        self.elements = self.characters = self.cells = 0
        self.after_break = False
        # What the walk is inside of. `element` restores these on its way out.
        self.inside: frozenset[str] = frozenset()
        self.rows: list[list[WrittenCell]] = []
        self.number: list[int] | None = None  # holds the next number of the enclosing `ol`

    def children(self, parent: LexborNode, depth: int) -> None:
        node = parent.first_child
        while node is not None:
            tag = node.tag
            if tag == "-text":
                self.text(node.text_content or "")
            elif tag and tag not in UNSEEN:
                self.count(depth + 1)
                if tag in ("td", "th") and self.rows:
                    self.cell(node, tag, depth + 1)
                else:
                    self.element(node, tag, depth + 1)
            node = node.next

    def count(self, depth: int) -> None:
        self.elements += 1
        if self.elements > MAX_ELEMENTS:
            raise Unreadable(TOO_MANY_ELEMENTS)
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)

    def text(self, text: str) -> None:
        if self.has_references:
            text = NOT_TEXT.sub("", text)
        if not text.isspace():
            self.after_break = False
            self.characters += len(text)
            if self.characters > MAX_TEXT:
                raise Unreadable(TOO_MUCH_TEXT)
        self.parts.append(text.replace("\n", BREAK if "pre" in self.inside else NEW_LINE))

    def cell(self, node: LexborNode, tag: str, depth: int) -> None:
        """Most elements of most pages are cells, so they have a path of their own."""
        attributes, inside = node.attributes, self.inside
        cell, opening, closing = WrittenCell(self.cells, tag == "th" or "thead" in inside), CELL_OPENS, CELL_CLOSES
        if attributes:
            if (styles := self.styles(node, attributes)) is None:
                return
            if styles:
                opening = BLOCK + "".join(OPEN[kind] for kind in [*styles, "cell"])
                closing = "".join(CLOSE[kind] for kind in styles) + closing
            cell.rows = _whole_number(attributes.get("rowspan"), 1)
            cell.columns = _whole_number(attributes.get("colspan"), 1)
        self.rows[-1].append(cell)
        self.cells += 1
        self.inside = _with(inside, "cell")
        self.parts.append(opening)
        self.children(node, depth)
        self.parts.append(closing)
        self.inside, self.after_break = inside, False

    def styles(self, node: LexborNode, attributes: dict[str, str | None]) -> list[str] | None:
        """The kinds that an element's attributes give it, or None if it is not seen."""
        style = "".join((attributes.get("style") or "").lower().split())
        if "hidden" in attributes or "display:none" in style or "visibility:hidden" in style:
            return None
        if "class" in attributes and DESCRIPTION_CLASS.search(attributes["class"] or "") and not self.alt_as_text:
            self.document.alts.append(node.text())
            return None
        return _kinds_of_style(style) if style else []

    def element(self, node: LexborNode, tag: str, depth: int) -> None:
        attributes = node.attributes
        kinds = [KIND_OF_TAG[tag]] if tag in KIND_OF_TAG else []
        if attributes:
            if (styles := self.styles(node, attributes)) is None:
                return
            kinds += styles
        if tag in ("br", "img", "input", "math"):
            self.leaf(node, tag, depth)
            return
        outside = self.inside, self.rows, self.number
        if tag in BLOCKS or tag == "thead":
            self.parts.append(BLOCK)
            kinds += self.enter_block(tag, attributes)
        for kind in kinds:
            self.parts.append(OPEN[kind])
        self.children(node, depth)
        for kind in kinds:
            self.parts.append(CLOSE[kind])
        if tag in BLOCKS:
            self.parts.append(BLOCK)
            self.after_break = False
        self.inside, self.rows, self.number = outside

    def enter_block(self, tag: str, attributes: dict[str, str | None]) -> list[str]:
        """Note what a block means for tables, lists and headings, and return the further kinds that it opens."""
        if "cell" in self.inside and tag not in ("figure", "option", "textarea"):
            self.note_block_in_cell(f"<{tag}>")
        if tag == "tr":
            self.rows.append([])
        elif tag == "table":
            self.rows = []
            self.inside -= {"thead"}
            if "figure" not in self.inside:
                self.document.tables.append(self.rows)
        elif tag in ("figure", "pre", "thead"):
            self.inside |= {tag}
        elif tag in HEADINGS:
            self.document.levels.append(int(tag[1]))
        elif tag in ("ol", "ul"):
            self.number = [_whole_number(attributes.get("start"), 1)] if tag == "ol" else None
        elif tag == "li" and self.number is None:
            self.parts.append(mark("marker", "• "))
        elif tag == "li" and self.number:
            number = _whole_number(attributes.get("value"), self.number[0])
            self.number[0] = number + 1
            self.parts.append(mark("marker", f"{number}. "))
            return ["item"]
        return []

    def note_block_in_cell(self, what: str) -> None:
        if "figure" not in self.inside:
            self.document.block_in_cell = self.document.block_in_cell or what

    def leaf(self, node: LexborNode, tag: str, depth: int) -> None:
        attributes = node.attributes
        if tag == "br":
            if self.after_break and "cell" in self.inside:
                self.note_block_in_cell("two breaks in a row")
            self.parts.append(BREAK)
            self.after_break = True
        elif tag == "img":
            alt = attributes.get("alt") or ""
            self.document.alts.append(alt)
            if "cell" in self.inside and self.rows and self.rows[-1]:
                self.rows[-1][-1].has_image = True
            self.parts.append(mark("image", ""))
            self.text(f" {re.sub('</?[a-z]+>', '', alt)} " if self.alt_as_text else "")
        elif tag == "math":
            self.parts.append(OPEN["math"])
            self.text(self.latex(node, depth))
            self.parts.append(CLOSE["math"])
        elif (kind := (attributes.get("type") or "").lower()) in ("checkbox", "radio"):
            self.text("☒" if "checked" in attributes else "☐")
        elif kind != "hidden" and attributes.get("value"):
            self.text(f" {attributes['value']} ")

    def latex(self, node: LexborNode, depth: int) -> str:
        """The LaTeX that a `math` element holds, or that its MathML stands for."""
        self.count(depth)
        children = [child for child in node.iter() if child.is_element_node]
        if not children:
            return _latex_of_token(node)
        if node.tag in ("semantics", "math"):  # Docling writes its annotation without a `semantics`
            for child in children:
                if "tex" in (child.attributes.get("encoding") or "").lower():
                    return child.text()
        if node.tag == "semantics":
            return self.latex(children[0], depth + 1)
        parts = tuple(self.latex(child, depth + 1) for child in children)
        template = LATEX_OF_MATHML.get(node.tag or "", "")
        if template.count("%") == len(parts):
            return template % parts
        joined = {"mtable": r"\\", "mtr": "&"}.get(node.tag or "", " ").join(parts)
        around = {"msqrt": r"\sqrt{%s}", "mtable": r"\begin{matrix}%s\end{matrix}", "mfenced": "(%s)"}
        return around.get(node.tag or "", "%s") % joined


def _latex_of_token(node: LexborNode) -> str:
    if node.tag == "math":
        return node.text()
    text = re.sub(r"[{}%&#_$]", r"\\\g<0>", node.text())
    fonts = {"bold": "mathbf", "double": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
    font = fonts.get((node.attributes.get("mathvariant") or "").split("-")[0], "text" if node.tag == "mtext" else "")
    return rf"\{font}{{{text}}}" if font else text
