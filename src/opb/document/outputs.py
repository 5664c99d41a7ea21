"""The one reader: whichever way a text arrives, this says what it holds, so it always gets the same verdicts."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from msgspec.structs import replace

from opb.document import loose_json
from opb.document.doctags import DOCLANG_START, DOCTAGS_START
from opb.document.grammars import Grammar
from opb.document.html import MAX_CHARACTERS
from opb.document.labels import SHARED, Size, plain
from opb.document.markdown import to_html
from opb.document.replies import read_reply
from opb.document.wrapping import unwrap, without_tokens
from opb.util.cached import cached

UNKNOWN_SCALE = "the boxes' scale is unknown, so layout is not graded: give it with --box-scale"

# A marker that shows whose reply a text is, and how that model writes.
MARKERS = {
    "<|/ref|>": Grammar(  # DeepSeek-OCR
        "marker", 999, r"<\|ref\|>(?P<label>[^<\n]{1,200})<\|/ref\|>\s*<\|det\|>(?P<box>[^<]{0,2000})<\|/det\|>"
    ),
    "<|/det|>": Grammar("marker", 999, r"<\|det\|>\s*(?P<label>[\w-]+)(?P<box>[^<\n]{0,200})<\|/det\|>"),
    "]]": Grammar(  # DeepSeek-OCR, from a server that leaves special tokens out
        "marker", 999, r"(?m)^(?P<label>[a-z_]++)(?P<box>\[(?:\[(?:\d{1,3}, ){3}\d{1,3}\](?:, )?)++\])"
    ),
    "![": Grammar(  # LightOnOCR
        "marker", 1000, r"!\[(?P<label>[\w -]{1,40})(?P<joins>\+)?\]\((?P<box>(?: ?\d{1,4},){3} ?\d{1,4})\)"
    ),
}
DOCTAGS = Grammar("doctags", 500)
LABELLED_DIV = re.compile(r"""\s*+(?:<html>\s*+<body>\s*+)?<\w+ [^<>]*?data-bbox=["']?[\d .,\[\]]++["' >]""")
JSON_ARRAY = re.compile(r"""\s*+(?:\{\s*+"\w++"\s*+:\s*+)?\[[\s\[]*+(?=\{)""")
LABEL_KEYS = ("category", "label", "type", "layout_type", "class", "block_label")
TEXT_KEYS = ("text", "content", "text_content", "block_content")
BOX_KEYS = {"bbox": None, "box": None, "block_bbox": None, "bbox_2d": 1000}  # with what a box is divided by, if known


class Outputs(dict[str, Any]):
    """What `read_outputs` gives."""

    @cached
    def written(self) -> Literal["html", "markdown"]:
        """The text that the parser wrote. A run keeps the HTML that was made of Markdown beside it."""
        markdown = self.get("markdown")
        return "markdown" if isinstance(markdown, str) and to_html(markdown) == self["html"] else "html"


def read_outputs(written: Mapping[str, Any], box_frame: Size | None = None) -> Outputs:
    """A page's outputs with all that they imply: HTML for Markdown, and the text and blocks of a model's raw reply.

    `box_frame` is the page's width and height in the unit of the boxes, for a reply that does not tell it. Without
    one, such a reply gives no blocks, and `notes` says so. What is malformed stays, and fails the tests that read it.
    """
    if isinstance(written, Outputs):
        return written
    outputs = Outputs({name: value for name, value in written.items() if value is not None})
    texts = [name for name in ("html", "markdown") if name in outputs]
    text = outputs[texts[0]] if len(texts) == 1 and "blocks" not in outputs else None
    if isinstance(text, str) and len(text) <= MAX_CHARACTERS and (grammar := grammar_of(text)):
        del outputs[texts[0]]
        outputs |= _read_raw_reply(text, grammar, box_frame)
    if isinstance(outputs.get("html"), str):
        outputs["html"] = without_tokens(unwrap(outputs["html"])[0])
    elif "html" not in outputs and isinstance(outputs.get("markdown"), str):
        outputs["html"] = to_html(outputs["markdown"])
        vars(outputs)["written"] = "markdown"
    return outputs


def grammar_of(reply: str) -> Grammar | None:
    """The grammar of a reply that is made of blocks."""
    if not any(sign in reply for sign in ("box", "<doc", "<loc_", *MARKERS)):
        return None
    text = unwrap(reply)[0]
    if DOCTAGS_START.match(text):
        return DOCTAGS
    if DOCLANG_START.match(text):
        return Grammar("doclang", 512)
    if array := JSON_ARRAY.match(text):
        keys = {key for found in loose_json.objects(text[array.end() : 20_000]) for key in found.fields}
        label, box, content = (next((k for k in ks if k in keys), "") for ks in (LABEL_KEYS, BOX_KEYS, TEXT_KEYS))
        if box and (label or content):
            frame = 1000 if label == "layout_type" else BOX_KEYS[box]
            return Grammar("json", frame, fields=(label, box, content or "text"))
    if LABELLED_DIV.match(text):
        return Grammar("div", 1000 if "data-label=" in text else None, labels={"Blank-Page": None})
    return next((grammar for sign, grammar in MARKERS.items() if sign in text and _has_blocks(text, grammar)), None)


def _has_blocks(text: str, grammar: Grammar) -> bool:
    """Asked only to find words, a model puts those words where a block's label would be."""
    labels = (plain(marker["label"]) for marker in re.finditer(grammar.marker, text))
    return any(label in SHARED or label in grammar.labels for label in labels)


def _read_raw_reply(text: str, grammar: Grammar, box_frame: Size | None) -> dict[str, Any]:
    if box_frame:
        grammar = replace(grammar, frame=None)
    read: dict[str, Any] = dict(read_reply(text, grammar, box_frame or (1, 1)))
    if not (box_frame or grammar.frame) and re.search(r"""box\w*["']?\s*[:=][\s"'\[\d.,]*?(?<![\d.])[1-9]\d""", text):
        del read["blocks"]
        read["notes"] = [UNKNOWN_SCALE]
    return {name: value for name, value in read.items() if name != "notes" or value}
