"""DocTags and DocLang, in which the Granite-Docling models write a page. Both become one tree, and that becomes HTML.

    <doctag><title><loc_30><loc_40><loc_300><loc_60>Tide log</title></doctag>
    <doclang><heading><location value="30"/>...<location value="60"/>Tide log</heading></doclang>

A reply need not be whole or well formed: what is not a tag is text, and an unknown element keeps its text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape, unescape

from opb.document.parts import Part
from opb.document.tables import with_tables_as_html
from opb.document.wrapping import without_tokens, without_unfinished_markup

# The tree has DocLang's names. These elements hold one block's text, and this is the label of each.
TEXTS = {name: name for name in ("text", "heading", "list_item", "caption", "footnote", "formula", "code")} | {
    **dict.fromkeys(("page_header", "page_footer"), "page_furniture"),
    **dict.fromkeys(("checkbox_selected", "checkbox_unselected"), "form"),
    **{"inline": "text", "field_item": None, "field_heading": None},
}
CELLS = {"fcel", "ecel", "lcel", "ucel", "xcel", "ched", "rhed", "srow", "corn", "nl"}
STYLES = {"bold": "b", "italic": "i", "underline": "u", "strikethrough": "s", "superscript": "sup", "subscript": "sub"}
STANDS_ALONE = {"list", "table", "picture"}  # even inside a text
DEEPEST = 40

DOCTAGS_NAMES = {"otsl": "table", "chart": "picture", "key_value_region": "form", "document_index": "index"} | {
    **dict.fromkeys(("paragraph", "reference", "handwritten_text"), "text"),
    **dict.fromkeys(("ordered_list", "unordered_list"), "list"),
    **{"title": "heading", "section_header_level": "heading"},
}
_NAMES = "|".join([*DOCTAGS_NAMES, *TEXTS, *CELLS, "doctag|picture|form|group|references|smiles|page_break"])
DOCTAG = re.compile(
    rf"<(?P<closes>/)?(?P<name>{_NAMES}|(?:loc|key|value|link)(?=_\d)|_[\w+#]+_)(?:_(?P<number>\d{{1,4}}))?>"
)
DOCTAGS_START = re.compile(rf"\s*+(?:<doctag>|(?:<(?:{_NAMES})(?:_\d)?>)++(?:<loc_\d++>){{4}})")
ONLY_LOCATIONS = re.compile(r"\s*+(?:<loc_\d++>){4}")
PICTURE_CLASS = re.compile(r"<\w++>")
DOCLANG_START = re.compile(r"\s*+(?:<\?xml[^<>]*+>\s*+)?<doclang[\s/>]")
XML = re.compile(
    r"<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<\?xml[^<>]*+>"
    r"""|<(?P<closes>/)?(?P<name>[a-z_]++)(?P<attributes>(?:\s++[\w:]++="[^"<>]*+")*+)\s*+(?P<empty>/)?>""",
    re.DOTALL,
)
BULLET = re.compile(r"\A[·•◦▪] ")
WRITTEN_MARKER = re.compile(r"\s*+\(?(?:\d{1,3}|[a-zA-Z])[.)]\s")


@dataclass
class Element:
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    span: tuple[int, int] = (0, 0)
    box: list[str] = field(default_factory=list)
    children: list["Element | str"] = field(default_factory=list)
    is_whole: bool = True

    def elements(self, *names: str) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element) and child.name in names]

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)


class Tree:
    def __init__(self) -> None:
        self.path = [Element("")]  # the elements that are open

    @property
    def last(self) -> Element:
        return self.path[-1]

    def add(self, child: Element | str) -> None:
        self.last.children.append(child)

    def open(self, element: Element) -> None:
        if len(self.path) < DEEPEST:
            self.add(element)
            self.path.append(element)

    def close(self, name: str, at: int) -> None:
        """With all that was left open inside it."""
        while any(element.name == name for element in self.path):
            closed = self.path.pop()
            closed.span = closed.span[0], at
            if closed.name == name:
                return

    def finished(self, at: int) -> Element:
        for element in self.path:
            element.span, element.is_whole = (element.span[0], at), False
        return self.path[0]


def read_doctags(reply: str) -> Iterator[Part]:
    tree, done = Tree(), 0
    for tag in DOCTAG.finditer(reply):
        tree.add(reply[done : tag.start()])
        done, written = tag.end(), tag["name"]
        name = DOCTAGS_NAMES.get(written, written)
        if tag["closes"]:
            tree.close(name, tag.start())
        elif name == "loc":
            tree.last.box.append(tag["number"])
        elif name in CELLS:
            tree.add(Element(name))
        elif name not in ("link", "page_break") and not name.startswith("_"):  # `<_Python_>` is code's language
            if tree.last.name in TEXTS and tree.last.name != "inline" and name not in ("list", "inline"):
                tree.close(tree.last.name, tag.start())
            level = str(int(tag["number"] or 0) + 1)  # the title is above level 1
            tree.open(Element(name, {"level": level, "class": written.removesuffix("_list")}, (done, done)))
    tree.add(without_unfinished_markup(reply[done:], cut=True))
    return _parts(tree.finished(len(reply)))


def read_doclang(reply: str) -> Iterator[Part]:
    tree, done = Tree(), 0
    for tag in XML.finditer(reply):
        tree.add(unescape(reply[done : tag.start()]))
        done, name = tag.end(), tag["name"]
        attributes = dict(re.findall(r'([\w:]++)="([^"]*+)"', tag["attributes"] or ""))
        if name is None:
            tree.add(tag["data"] or "")
        elif tag["closes"]:
            tree.close(name, tag.start())
        elif name == "location":
            tree.last.box.append(attributes.get("value", ""))
        elif name == "ldiv":  # a list is flat: an item runs from its `ldiv` to the next
            if tree.last.name == "list_item":
                tree.close("list_item", tag.start())
            tree.open(Element("list_item", span=(done, done)))
        elif tag["empty"] or name in CELLS:
            tree.add(Element(name, attributes))
        else:
            tree.open(Element(name, attributes, (done, done)))
    tree.add(unescape(without_unfinished_markup(reply[done:], cut=True)))
    return _parts(tree.finished(len(reply)))


def lost_its_tags(reply: str, reader: str) -> bool:
    """The tags are special tokens, which a server leaves out unless it is told otherwise. DocTags' boxes are not."""
    return bool(ONLY_LOCATIONS.match(reply) or (reader == "doclang" and reply.strip() and "<" not in reply))


def _parts(element: Element) -> Iterator[Part]:
    if element.name in TEXTS:
        yield _text_part(element)
        for inner in element.elements(*STANDS_ALONE):
            yield from _parts(inner)
    elif element.name == "list":
        yield from _list_parts(element)
    elif element.name in ("table", "index", "picture"):
        yield from _captioned_parts(element)
    elif element.name == "form" and element.box:
        yield _part(element, "form", "".join(part.content for part in _inner_parts(element)))
    else:
        yield from _inner_parts(element)


def _inner_parts(element: Element) -> Iterator[Part]:
    for child in element.children:
        if isinstance(child, Element):
            yield from _parts(child)
        elif text := _inline(child).strip():
            yield Part(f"<p>{text}</p>")


def _part(element: Element, label: str | None, html: str) -> Part:
    return Part(html, element.span, label if element.box else None, element.box[:4], open=not element.is_whole)


def _text_part(element: Element) -> Part:
    """Its last tag is left open where the reply left it so, since a loop's last round is known by its beginning."""
    if element.name == "code":
        opening, text, closing = "<pre><code>", _escaped(element.text().strip("\n ")), "</code></pre>"
    elif element.name == "formula":
        opening, text, closing = '<math display="block">', _escaped(element.text().strip()), "</math>"
    else:
        level = element.attributes.get("level", "1")
        tag = {"heading": f"h{level if re.fullmatch('[1-6]', level) else 6}", "list_item": "li"}.get(element.name, "p")
        opening, text, closing = f"<{tag}>", " ".join(_inner(element).split()), f"</{tag}>"
    label = "form" if element.elements("checkbox") else TEXTS[element.name]
    if element.name == "list_item":  # stays open, so that a list which follows it is nested in it
        element.box = element.box or next((text.box for text in element.elements("text", "inline")), [])
        text, closing = BULLET.sub("", text), ""
    elif element.name.startswith("checkbox") and not text.startswith(("☐", "☑", "☒")):
        text = f"{_checkbox(element.name == 'checkbox_selected')}{text}"
    return _part(element, label, text and opening + text + closing * element.is_whole)


def _list_parts(element: Element) -> Iterator[Part]:
    """Numbers are made up only for an ordered list whose items show none."""
    items = element.elements("list_item")
    shows_numbers = any(item.elements("marker") or WRITTEN_MARKER.match(item.text()) for item in items)
    tag = "ol" if element.attributes.get("class") == "ordered" and not shows_numbers else "ul"
    yield Part(f"<{tag}>")
    yield from _inner_parts(element)
    if element.is_whole:
        yield Part(f"</{tag}>")


def _captioned_parts(element: Element) -> Iterator[Part]:
    """A table or a picture. Its caption is nested in it, and goes before it if its box is higher."""
    notes = element.elements("caption", "footnote")
    is_above = [bool(note.box and _top(note) < _top(element)) for note in notes]
    yield from (_text_part(note) for note, above in zip(notes, is_above, strict=True) if above)
    children = [child for child in element.children if getattr(child, "name", "") not in ("caption", "footnote")]
    if element.name == "picture":
        yield _picture_part(element, children)
    else:
        yield _part(element, "table" if element.name == "table" else "text", _table(children, element.is_whole))
    yield from (_text_part(note) for note, above in zip(notes, is_above, strict=True) if not above)


def _picture_part(element: Element, children: list[Element | str]) -> Part:
    """A `text` in it is printed there. All else, such as a chart's data, is the model's description."""
    printed, described = "", []
    for child in children:
        if isinstance(child, Element) and child.name in TEXTS:
            printed += _text_part(child).content
        else:
            described += PICTURE_CLASS.sub(" ", child if isinstance(child, str) else _spaced(child)).split()
    image = f'<img alt="{escape(without_tokens(" ".join(described)))}">' if described else ""
    return _part(element, "figure", f"<figure>{image}{printed}</figure>" if image or printed else "")


def _table(children: list[Element | str], is_whole: bool) -> str:
    otsl = ""
    for child in children:
        name = getattr(child, "name", "")
        otsl += f"<{name.replace('corn', 'ched')}>" if name in CELLS else _inline(child)
    if not is_whole and "<nl>" in otsl:
        otsl = otsl[: otsl.rindex("<nl>")]
    otsl = " ".join(otsl.split())
    return otsl and with_tables_as_html(otsl.removesuffix("<nl>") + "<nl>").removesuffix("<nl>").strip()


def _inner(element: Element) -> str:
    between = " " * (element.name in ("inline", "field_item"))
    return between.join(_inline(child) for child in element.children if getattr(child, "name", "") not in STANDS_ALONE)


def _inline(child: Element | str) -> str:
    if isinstance(child, str):
        return _escaped(child)
    if child.name in ("formula", "code"):
        tag = "math" if child.name == "formula" else "code"
        return f"<{tag}>{_escaped(child.text().strip())}</{tag}>"
    if child.name == "checkbox":
        return _checkbox(child.attributes.get("class") == "selected")
    if child.name in STYLES:
        return f"<{STYLES[child.name]}>{_inner(child)}</{STYLES[child.name]}>"
    if child.name in STANDS_ALONE:  # in a table's cell
        return _escaped(_spaced(child))
    return "<br>" if child.name == "br" else _inner(child) + " " * (child.name in ("marker", *TEXTS))


def _spaced(element: Element) -> str:
    return " ".join(child if isinstance(child, str) else _spaced(child) for child in element.children)


def _escaped(text: str) -> str:
    return escape(without_tokens(text), quote=False)


def _checkbox(is_selected: bool) -> str:
    return "☒ " if is_selected else "☐ "


def _top(element: Element) -> int:
    top = "".join(element.box[1:2])
    return int(top) if re.fullmatch(r"[0-9]{1,4}", top) else 0
