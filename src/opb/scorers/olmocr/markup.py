"""The tables, rows and cells of some HTML, as BeautifulSoup's `html.parser` nests them, at a third of its cost."""

import html
import html.entities
from collections import Counter
from contextlib import suppress
from html.parser import HTMLParser

import msgspec

MAX_UNFINISHED = 20  # tags or comments that never end; each costs a search of all that follows
NOT_TEXT = {"script", "style", "template", "rt", "rp"}
VOID = {"area", "base", "br", "col", "embed", "frame", "hr", "image", "img", "input", "link", "meta", "source", "wbr"}


class Element(msgspec.Struct):
    """A table, row or cell. It holds the page's rows, cells or characters from `start` to `end`, nested ones too."""

    tag: str
    start: int
    end: int | None = None
    attributes: dict[str, str | None] = {}
    in_head: bool = False


class Markup(msgspec.Struct):
    tables: list[Element] = []
    rows: list[Element] = []
    cells: list[Element] = []
    text: str = ""


def read_markup(raw: str) -> Markup:
    parser = _Parser()
    with suppress(AssertionError, _TooBroken):  # the first is how the parser gives up on `<![word`
        parser.feed(raw)
        parser.close()
    return msgspec.structs.replace(parser.found, text="".join(parser.texts))


class _TooBroken(Exception):
    pass


class _Parser(HTMLParser):
    """An end tag closes the nearest open element of its name, and all within. Nothing else closes one."""

    def __init__(self) -> None:
        super().__init__(convert_charrefs=False)
        self.found = Markup()
        self.texts: list[str] = []
        self._length = self._hidden = self._unfinished = 0
        self._stack: list[tuple[str, Element | None]] = []
        self._open: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = None
        if tag in ("td", "th"):
            self.found.cells.append(element := Element(tag, self._reached(tag), attributes=dict(attrs)))
        elif tag == "tr":
            self.found.rows.append(element := Element(tag, self._reached(tag), in_head=self._open["thead"] > 0))
        elif tag == "table":
            self.found.tables.append(element := Element(tag, self._reached(tag)))
        elif tag == "br":
            self.handle_data("\n")
        if tag not in VOID:
            self._stack.append((tag, element))
            self._open[tag] += 1
            self._hidden += tag in NOT_TEXT

    def handle_endtag(self, tag: str) -> None:
        closed = None
        while closed != tag and self._open[tag]:
            closed, element = self._stack.pop()
            self._open[closed] -= 1
            self._hidden -= closed in NOT_TEXT
            if element:
                element.end = self._reached(closed)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.texts.append(data)
            self._length += len(data)
            self._unfinished += len(data) > 1 and data[0] == "<"
            if self._unfinished > MAX_UNFINISHED:
                raise _TooBroken

    def handle_entityref(self, name: str) -> None:
        self.handle_data(html.entities.html5.get(f"{name};", f"&{name}"))

    def handle_charref(self, name: str) -> None:
        self.handle_data(html.unescape(f"&#{name[:12]};"))

    def _reached(self, tag: str) -> int:
        """How much has been read of what such an element holds."""
        return len(self.found.rows) if tag == "table" else len(self.found.cells) if tag == "tr" else self._length
