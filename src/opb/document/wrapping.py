"""What a model writes around a page, and is no part of it: thoughts, remarks, a code fence, front matter, tokens."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from opb.document import loose_json
from opb.document.loops import loop_mark, without_loop

MAX_FENCES = 20_000
PAGE_LANGUAGES = ("markdown", "md", "gfm", "html", "xhtml")  # a fence of these holds a page, and no code

_THINK = "think|thinking|thought|reasoning|analysis|scratchpad"
THOUGHT_TAG = re.compile(rf"<(?=[|/]{{0,2}}[a-zA-Z_]{{5}})\|?(?:(/|end_of_)|begin_of_)?(?i:{_THINK})\|?>")
# A page about models prints the tags as `<think>` or as <think> and </think>.
THOUGHT_IN_A_LINE = re.compile(r"(?<![`'\"“‘])<(\w++)>(?:(?<=[.!?] <think>) |\n|\w)[^<]*+</\1>")
OTHER_THOUGHT_TAG = re.compile(r"[◁\[](/?)(?:think▷|THINK\])")  # Kimi's and Mistral's
ANSWER_TAG = re.compile(r"\A\s*+<(answer|output|transcription|markdown|md|ocr|result|document|page)>", re.I)
SPECIAL_TOKEN = re.compile(
    r"<\|ref\|>(?:text|(?:sub_)?title|equation|(?:table|image)(?:_[a-z]++)?)<\|/ref\|>"
    r"|<[|｜](?:(det|box|quad|ref(?=_))(?:_start)?\|>[^<]{0,2000}+<\|/?\1(?:_end)?|[^<>|｜\n]{1,40}+)[|｜]>"
    r"|<(?:loc_\d++|[xy]_[\d.]++|class_[\w-]++|end_of_(?:turn|utterance)|eos)>"
)
EMBEDDED_FILE = re.compile(r";base64,(?:[A-Za-z0-9+/=]{60,}+\n?)++[A-Za-z0-9+/=]*+")
TAG_STUB = re.compile(r"""<(?:[|｜/][^<>\s]*+|[a-zA-Z_]*+(?:\s[\w-]*+(?:="?[^<>"]*+"?)?)*+)\Z""")
OLMOCR_JSON = re.compile(r'\s*+\{[^{}]{0,300}?"natural_text"\s*+:')
FRONT_MATTER = re.compile(r"\s*+---\n((?:[a-z_]++: [^\n]*+\n)++)---(?:\n|\Z)")
FENCE = re.compile(r"^([ \t]*+)(`{3,}+|~{3,}+)[ \t]*+([\w+#-]*+)[^`\n]*+$", re.MULTILINE)

_OPENER = r"(?:sure|certainly|of course|okay|ok|absolutely|alright|got it|understood)\b[^\n]{0,20}?[,!.:]\s*+"
_OFFER = r"(?:here(?:['’]s| is| are)|below (?:is|are)|the following is|i(?:['’]ve|['’]ll| have| will)|let me)\b"
_OF_THE_TASK = (
    r"(?:transcri|markdown|\bhtml\b|\bocr\b|\blatex\b|\bjson\b|plain text|natural text"
    r"|(?:extract|convert|recogni[sz]|pars|formatt)ed (?:text|content|page|document|table|version)"
    r"|(?:text|contents?|page|document|table) (?:extract|convert|recogni[sz])ed"
    r"|\bthe (?:\w+ )?(?:text|contents?) (?:of|from|on|in) (?:the|this|your) (?:\w+ )?(?:page|document)"
    r"|\b(?:the|this|your) (?:\w+ )?(?:image|scan|pdf|screenshot)\b"
    r"|\b(?:the|this|your) (?:\w+ )?(?:page|document|text|contents?|table|result|output)(?: you \w+| as \w+)?[:：])"
)
_PREAMBLES = (
    rf"{_OPENER}(?:{_OFFER}|(?=[^\n]{{0,200}}?{_OF_THE_TASK}))[^\n]{{0,300}}+",
    rf"(?:based on [^\n]{{0,120}}?, )?{_OFFER}(?=[^\n]{{0,200}}?{_OF_THE_TASK})[^\n]{{0,300}}+(?<=[:.*])",
    rf"(?:the|this) (?:\w+ )?(?:image|scan) (?:shows|contains|is|appears)[^\n]{{0,300}}?(?:{_OFFER}|following text)"
    rf"[^\n]{{0,200}}+(?<=:)",
    rf"(?:(?:the|this) (?:page|document|image)|i (?:can )?see) [^\n]{{0,300}}?\. "
    rf"{_OFFER}[^\n]{{0,60}}?{_OF_THE_TASK}[^\n]{{0,60}}+",
    r"(?:好的.\s*)?(?:以下|下面)是(?=[^\n]{0,60}?(?:识别|转录|提取|图片|图像|markdown|ocr))[^\n]{0,100}+(?<=[:：])",
)
PREAMBLE = re.compile(rf"\s*+\**+(?:{'|'.join(_PREAMBLES)})\n(?:\s*+(?:---+|\*\*\*+)[ \t]*+\n)?", re.I)
CLOSING_REMARK = re.compile(
    r"\n(?:---+\n\n?)?[*_(]*+(?:let me know|i hope this|would you like|is there anything else|if you[^\n]*let me know"
    r"|(?P<note>note\b))[^\n]*+\s*+\Z",
    re.I,
)
# Without an opening remark, only these words tell a closing one from the last line of a letter.
ABOUT_THE_TASK = re.compile(
    r"(?i)\b(?:(?:in|to|as) markdown|markdown (?:format|table|syntax)|my transcription"
    r"|(?:image|text|page)[^\n]* (?:not|been) transcribed|me to \w+ [^\n]*(?:the|this) (?:image|table|page))"
)
REMARK = re.compile(r"\bI(?:['’](?:ve|ll|m))? [a-z]|(?i:let me know|transcri|markdown|\bthe image\b)")


class Fence(NamedTuple):
    start: int
    end: int
    language: str
    body: str


def page_of(reply: str) -> tuple[str, str]:
    """As `unwrap`, and without a model's tokens, the loop that it ended in, or markup that it left unfinished."""
    whole, language = unwrap(reply)
    text = without_loop(whole)
    return without_tokens(without_unfinished_markup(text)) + loop_mark(whole[len(text) :].strip()), language


def unwrap(reply: str) -> tuple[str, str]:
    """The page in a reply, and the language of the fence that held all of it, if one did."""
    text = reply.removeprefix("\ufeff")
    if "\x1b" in text:  # a terminal's colours
        text = re.sub(r"\x1b\[[\d;]*+m", "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _without_thoughts(EMBEDDED_FILE.sub(";base64,", text))
    if tag := ANSWER_TAG.match(text):
        text = text[tag.end() :].rstrip().removesuffix(f"</{tag[1]}>")
    preamble = PREAMBLE.match(text)
    if preamble and text[preamble.end() :].strip():
        text = text[preamble.end() :]
    text, language = _without_fence(text, announced=preamble is not None)
    remark = CLOSING_REMARK.search(text, max(len(text) - 500, 0))
    if remark and (ABOUT_THE_TASK.search(remark[0]) or (preamble and not remark["note"])):
        text = text[: remark.start()]
    if OLMOCR_JSON.match(text) and (found := next(loose_json.objects(text), None)):
        return str(found.fields.get("natural_text") or ""), ""
    head = FRONT_MATTER.match(text)
    return text[head.end() :] if head else text, language


def without_tokens(text: str) -> str:
    return SPECIAL_TOKEN.sub("", text)


def without_unfinished_markup(text: str, cut: bool = False) -> str:
    """A text less its last tag or table row, if it ends inside one. `cut` says that it is known to be unfinished."""
    stub = TAG_STUB.search(text, max(len(text) - 300, 0))
    if stub and (cut or re.search(r"[\n>]<[\w|/]|<[/|]|<t[dhr]\b|=", text[max(stub.start() - 1, 0) :])):  # not `a<b`
        text = text[: stub.start()]
    table, row = text.rfind("<table"), text.rfind("<tr")
    if text.endswith("\n<table>"):
        return text[:table]
    if row <= table or table <= text.rfind("</table") or "\n\n" in text[row:].rstrip():
        return text
    return (text[:row] if row > text.rfind("</tr>") > table else text) + "</table>"


def picture(description: str | None) -> str:
    """A description is not printed on the page, so it goes where it is not read as text."""
    words = " ".join((description or "").split())
    return f'<img alt="{escape(words)}">' if words else ""


def fences(text: str) -> Iterator[Fence]:
    """The fenced blocks. A fenced page may hold fenced code, and the last fence need not be closed."""
    if "`" not in text and "~" not in text:
        return
    lines = list(FENCE.finditer(text)) if 0 < text.count("```") + text.count("~~~") <= MAX_FENCES else []
    at = 0
    while at < len(lines):
        opening, language = lines[at], lines[at][3].lower()
        depth, closing = 1, None
        while depth and (at := at + 1) < len(lines):
            line = lines[at]
            if not line[2].startswith(opening[2]):
                continue
            if line[0].strip() != line[2]:
                depth += language in ("markdown", "md")
            elif not (depth := depth - 1):
                closing = line
        body = text[opening.end() + 1 : closing.start() if closing else len(text)]
        if not closing:
            body = body.rstrip().rstrip(opening[2][0])
        yield Fence(opening.start(), closing.end() if closing else len(text), language, body)
        at += 1


def _without_thoughts(text: str) -> str:
    """A chat template may open the thought itself, and a cut reply may never close it."""
    if "▷" in text or "THINK]" in text:
        text = OTHER_THOUGHT_TAG.sub(r"<\1think>", text)
    pieces, done, thinking = [], 0, False
    for tag in THOUGHT_TAG.finditer(text):
        opens_line = not text[max(tag.start() - 40, 0) : tag.start()].rpartition("\n")[2].strip()
        if not tag[1]:
            if not thinking and (opens_line or tag.start() == done or THOUGHT_IN_A_LINE.match(text, tag.start())):
                pieces.append(text[done : tag.start()])
                done, thinking = tag.start(), True
        elif thinking or (not done and (opens_line or text.startswith("\n", tag.end()))):
            done, thinking = tag.end(), False
    page = "".join(pieces)
    return page if thinking and not page.strip() else page + text[done:]


def _without_fence(text: str, announced: bool) -> tuple[str, str]:
    """Only a remark may stand before or after a fence that holds the page. One that was `announced` has ended it."""
    found = list(fences(text))
    if not found or found[0].language not in (*PAGE_LANGUAGES, "", "text", "txt", "plaintext", "json"):
        return text, ""
    first, last = found[0], found[-1]
    before, after = text[: first.start].strip(), text[last.end :].strip()
    is_page = first.language in ("markdown", "md")
    # A line such as "Output:" introduces a fenced page, in any language.
    introduces = REMARK.search(before) or (before.endswith((":", "：")) and not after)
    if before and not (is_page and introduces and len(before) < 300 and not re.search(r"\A#|\n\n", before)):
        return text, ""
    if len(found) == 1 and (not after or (len(after) < 500 and ((announced and is_page) or REMARK.search(after)))):
        return first.body, first.language
    if is_page and not after and not last.body.strip():  # bare fences inside it
        return text[first.start : last.start].partition("\n")[2], first.language
    return text[first.start :], ""
