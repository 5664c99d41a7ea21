"""From a model's reply to the page's text and blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from itertools import accumulate
from typing import Any, TypedDict

from opb.document.grammars import GIVE_HTML, READERS, TAG, Grammar, boxes
from opb.document.labels import Block, Layout, Size, plain
from opb.document.loops import loop_mark, without_loop
from opb.document.parts import Part
from opb.document.tags import with_descriptions_as_images
from opb.document.text import line_of
from opb.document.wrapping import picture, unwrap, without_tokens, without_unfinished_markup

# In these, a model writes a description or a chart's data, which is no text of the page.
DESCRIBED = {"image", "picture", "figure", "chart", "diagram", "headerimage", "footerimage"}
WHOLE = re.compile(r"</(?:tr|p|li|div|h[1-6]|text|list_item|heading)>|<nl/?>|\S[ \t]*+\n|\"\s*+\}")
MATH = re.compile(r"(<math\b[^<>]*+>)((?:(?!</?math\b).)*+)(?=</math>)", re.DOTALL)
TAG_OR_SIGN = re.compile(rf"{TAG.pattern}|<", re.IGNORECASE)
MATH_DELIMITER = re.compile(r"\$|(?<!\\)\\[\[(]|<math\b")
SAME_BLOCKS_IN_A_LOOP = 10


class Reply(TypedDict, total=False):
    """What a reply says, under the names that a `Reading` has."""

    html: str
    markdown: str
    blocks: list[Block]
    notes: list[str]


class Tokens:
    """A reply's tokens, each as `[its length in bytes, its log-probability, those of the top alternatives]`."""

    def __init__(self, text: str, tokens: list[list[Any]], start: int) -> None:
        """Positions count from the text's `start`."""
        self._tokens = tokens
        self._offsets = [0, *accumulate(len(character.encode(errors="replace")) for character in text)][start:]
        self._ends = list(accumulate(token[0] for token in tokens))

    def logprobs(self, start: int, end: int) -> list[list[Any]]:
        first = bisect_right(self._ends, self._offsets[start])
        last = bisect_left(self._ends, self._offsets[end])
        return [token[1:] for token in self._tokens[first : last + 1]] if start < end else []


def has_something_whole(reply: str) -> bool:
    """Whether a reply that was cut off got as far as the end of a line, row or block, or went round a loop."""
    text = unwrap(reply)[0]
    return WHOLE.search(text) is not None or without_loop(text, cut=True) != text


def read_reply(
    reply: str,
    grammar: Grammar,
    size: Size = (1, 1),
    tokens: list[list[Any]] | None = None,
    turns: int = 0,
    cut: bool = False,
) -> Reply:
    """`size` is that of the image, for boxes in pixels. `tokens` are as `Tokens` takes them."""
    whole = unwrap(reply)[0]
    text = without_loop(whole, cut)
    parts = [part for part in READERS[grammar.reader](text, grammar) if part.label or part.content.strip()]
    if parts and parts[-1].open and (grammar.reader != "markdown" or cut):
        last = parts.pop()
        content = without_unfinished_markup(last.content, cut)
        if plain(last.label or "") in DESCRIBED or TAG.sub("", content).strip():
            parts.append(replace(last, content=content))
    kept = _without_looped_parts(parts, len(text) < len(whole))
    probabilities = Tokens(reply, tokens, max(reply.find(whole), 0)) if tokens else None
    read = assemble(kept, grammar, size, probabilities, turns)
    removed = whole[len(text) :] + "".join(part.content for part in parts[len(kept) :])
    read["html" if "html" in read else "markdown"] += loop_mark(removed)
    return read


def _without_looped_parts(parts: list[Part], looped: bool) -> list[Part]:
    """A model may repeat a block while its box drifts. The last copy may be unfinished."""
    contents = [(part.label, part.content.strip()) for part in parts]
    end = len(parts)
    if end > 1 and parts[-1].open and contents[-2][1].startswith(contents[-1][1]):
        end -= 1
    start = end
    while start > 1 and contents[start - 1] == contents[start - 2]:
        start -= 1
    return parts[:start] if end - start >= SAME_BLOCKS_IN_A_LOOP or (looped and start < len(parts)) else parts


def assemble(
    parts: Iterable[Part], grammar: Grammar, size: Size, tokens: Tokens | None = None, turns: int = 0
) -> Reply:
    width, height = (grammar.frame, grammar.frame) if grammar.frame else size
    layout = Layout(width, height, grammar.labels, turns)
    pieces: list[str] = []
    before = None
    for part in parts:
        content = clean(part.content, grammar)
        label = layout.label(part.label) if part.label else None
        if grammar.reader == "div":
            content = _escape_signs(content)
        text = line_of(content) if grammar.reader in GIVE_HTML or label == "table" else content
        if grammar.reader in ("doctags", "doclang"):
            piece = content
        elif plain(part.label or "") in DESCRIBED:
            piece, text = as_picture(content), ""
        elif grammar.reader == "div":
            piece = content and f"<div>{content}</div>"
        else:
            piece = content and _markdown(content, label, part)
        if part.joins and pieces and label == before and label in ("text", "caption", "footnote"):
            pieces[-1] += "\n" + piece
        elif piece:
            pieces.append(piece)
        before = label
        if label:
            _add_blocks(layout, part, text, tokens)
    page = "\n\n".join(pieces)
    if grammar.reader == "markdown":
        return Reply(markdown=page, notes=[])
    if grammar.reader in GIVE_HTML:
        return Reply(html=page, blocks=layout.blocks, notes=layout.notes)
    return Reply(markdown=page, blocks=layout.blocks, notes=layout.notes)


def clean(content: str, grammar: Grammar) -> str:
    for pattern, replacement in grammar.rewrite:
        content = re.sub(pattern, replacement, content)
    return with_descriptions_as_images(without_tokens(content)).strip()


def _add_blocks(layout: Layout, part: Part, text: str, tokens: Tokens | None) -> None:
    """A block for each of the part's boxes. The first has the text."""
    first = len(layout.blocks)
    for box in boxes(part.box):
        layout.add(part.label, box, text if len(layout.blocks) == first else "")
    if tokens and len(layout.blocks) > first:
        layout.blocks[first]["logprobs"] = tokens.logprobs(*part.span)  # type: ignore[typeddict-unknown-key]


def _markdown(content: str, label: str | None, part: Part) -> str:
    """Add the markup that the label implies, where the model left it out."""
    if label == "heading" and not content.startswith("#"):
        level = part.level or (1 if plain(part.label or "") in ("title", "doctitle") else 2)
        return f"{'#' * level} {' '.join(content.split())}"
    if label == "equation" and plain(part.label or "") != "formulanumber" and not MATH_DELIMITER.search(content):
        return f"$$\n{content}\n$$"
    if label == "code" and "```" not in content and not MATH_DELIMITER.search(content):
        return f"<pre><code>{escape(content, quote=False)}</code></pre>"
    return content + "\n```" if content.count("```") % 2 else content  # an open fence would swallow the page


def _escape_signs(html: str) -> str:
    """Write each `<` that opens no tag as `&lt;`. In <math> there is LaTeX, and so no tag."""
    html = MATH.sub(lambda math: math[1] + math[2].replace("<", "&lt;"), html)
    return TAG_OR_SIGN.sub(lambda match: match[0] if match["name"] else "&lt;", html)


def as_picture(content: str) -> str:
    """An image whose `alt` is all that a model wrote of it, its own `alt` included."""
    return picture(line_of(re.sub(r"!\[([^\[\]]*+)\]\([^()]*+\)", r"\1", content), alts=True))


def in_figures(markdown: str, contents: Iterable[str]) -> str:
    """Put into a figure what a parser read in each picture, where its Markdown has that as lines of their own."""
    done, pieces = 0, []
    markdown = f"\n{markdown}\n"
    for content in filter(None, map(str.strip, contents)):
        if (at := markdown.find(f"\n{content}\n", done)) >= 0:
            pieces += [markdown[done : at + 1], f"<figure>\n\n{content}\n\n</figure>"]
            done = at + 1 + len(content)
    return ("".join(pieces) + markdown[done:])[1:-1]
