"""HTML inside Markdown: which angle brackets are tags, and which lines are HTML."""

import re
from collections.abc import Iterator

from opb.document.html import BLOCKS, tag_names
from opb.document.wrapping import picture

BLOCK_TAGS = BLOCKS - {"option", "textarea"} | tag_names("html head body thead tbody tfoot colgroup col meta link")
NEED_NO_END = tag_names("br hr wbr p li dd dt td th tr thead tbody tfoot col colgroup html body div")
KNOWN = (BLOCK_TAGS | NEED_NO_END) | tag_names(
    "a abbr b bdi bdo big button cite code del dfn em font i img input ins kbd label mark noscript option q rp rt ruby "
    "s samp script select small span strike strong style sub sup svg template textarea time title tt u var"
)
# Models' own tags for what is not printed: one that stands alone, and a pair around a picture's description.
UNPRINTED = tag_names("page_break pagebreak page_number watermark image tbc")
DESCRIPTION = re.compile(
    r"<(img|image|description|(?:image|img|figure|picture|chart)[_-]desc(?:ription)?)(?: [^<>]*+)?>"
    r"((?:[^<]++|<(?!/?\1\b))*+)</\1>"
    r"|<details>\s*+<summary>[\w ]*?(?:image|description)</summary>((?:(?!</?details>).)*+)</details>",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = r"""[\w:.-]++\s*+=\s*+(?:"[^"]{0,5000}+"|'[^']{0,5000}+'|[^\s<>"']++)"""
_FLAG = "checked|disabled|display|selected|hidden|open|nowrap|border|reversed|readonly"
_REST = rf"(?P<attributes>(?:[\s,;]*+(?:{_ATTRIBUTE}|(?<=\s)(?:{_FLAG})\b)){{0,50}}+)\s*+/?>"
TAG = re.compile(rf"<(?P<closes>/)?(?P<name>[a-zA-Z][\w:-]*+){_REST}")
# The commonest tags are passed over, for speed.
BRACKET = re.compile(rf"<(?!/?(?:t[dhr]|br|p|li)>|/(?:su[bp]|[bi])>)(?:{TAG.pattern[1:]})?")
CLOSER = re.compile(r"</(?!t[dhr]>)([\w:-]++)")

# These hold HTML up to their end. After any other block's tag, the next line is Markdown again.
HOLD_HTML = "table|ul|ol|dl|p|h[1-6]|head"
HTML_LINE = re.compile(
    rf"\n[ \t]*+(?=</?(?i:{'|'.join(sorted(BLOCK_TAGS))})(?![\w-])|<[^<>]++>[ \t]*+(?:\n|\Z))|<(?=(?i:table)\b)"
)
HOLDER = re.compile(rf"<(?!/?t[dhr])(/?)((?i:{HOLD_HTML}))\b[^<>]*+>")
UNCLOSED_TABLE_END = re.compile(r"\n[ \t]*+\n(?!\s*+</?t)|\Z")


def with_descriptions_as_images(text: str) -> str:
    return DESCRIPTION.sub(lambda found: picture(found[2] or found[3]), text)


def with_text_escaped(markdown: str) -> str:
    """Write each `<` that opens no tag as `&lt;`, and drop a model's own tags, such as `<watermark>…</watermark>`.

    A tag is known to HTML and closed somewhere, so `Vec<Item>` and "the <title> field" are text.
    """
    if "<" not in markdown:
        return markdown
    closed = {name.lower() for name in CLOSER.findall(markdown)}
    if not closed <= KNOWN - {"img", "details"}:
        markdown = with_descriptions_as_images(markdown)
        closed = {name.lower() for name in CLOSER.findall(markdown)}

    def read(tag: re.Match[str]) -> str:
        if not tag["name"]:
            return "&lt;"
        name = tag["name"].lower()
        is_markup = name in closed or tag["attributes"] or tag[0].endswith("/>")
        if name not in KNOWN:
            parts_words = markdown[tag.start() - 1].isalnum() and re.match(
                r"[\w<]", markdown[tag.end() : tag.end() + 1]
            )
            return (" " if parts_words else "") if is_markup or name in UNPRINTED else "&lt;" + tag[0][1:]
        opens_table = name == "table" and re.match(r"\s*+<[tc]", markdown[tag.end() : tag.end() + 40])
        return tag[0] if is_markup or name in NEED_NO_END or opens_table else "&lt;" + tag[0][1:]

    return BRACKET.sub(read, markdown)


def stretches(markdown: str) -> Iterator[tuple[str, bool]]:
    """The text in stretches, each with whether it is HTML."""
    text, done = "\n" + markdown, 0
    ends = _ends_of_holders(text) if "<" in text else None
    while ends is not None and (line := HTML_LINE.search(text, done)):
        yield text[done : line.start()], False
        start = line.start() if line[0] == "<" else line.end()
        end, tail = start, ""
        line_end = _line_end(text, end)
        while holder := HOLDER.search(text, end, line_end):
            end = ends.get(holder.start(), holder.end())
            if holder.start() not in ends and not holder[1] and holder[2].lower() == "table":
                end, tail = UNCLOSED_TABLE_END.search(text, end).start(), "</table>"  # type: ignore[union-attr]
            line_end = _line_end(text, end) if end > line_end else line_end
        done = line_end
        yield text[start:done] + tail, True
    yield text[done:], False


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _ends_of_holders(text: str) -> dict[int, int]:
    unclosed: dict[str, list[int]] = {}
    ends = {}
    for tag in HOLDER.finditer(text):
        starts = unclosed.setdefault(tag[2].lower(), [])
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            ends[starts.pop()] = tag.end()
    return ends
