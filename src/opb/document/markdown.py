"""The one converter from Markdown to HTML. It changes markup only: what a parser wrote as text stays text.

Models do not write CommonMark, so their dialects are made regular first, and pulldown-cmark reads the result. Math
and code are set aside meanwhile, and put back as they were written.
"""

import html
import re

import pyromark

from opb.document.emphasis import with_emphasis_as_tags
from opb.document.html import MAX_CHARACTERS
from opb.document.tables import with_tables_as_html
from opb.document.tags import BLOCK_TAGS, stretches, with_text_escaped
from opb.document.wrapping import PAGE_LANGUAGES, Fence, fences, page_of, picture

# Noncharacters, which Unicode reserves for a program's own use.
ASIDE, END, ITEM = "\ufdd0", "\ufdd1", "\ufdd2"

# Each body stops at the next opener of its kind, which keeps the search linear.
_PLAIN = r"[^\\`$<\n]++|\n(?![ \t]*+\n)|<(?!/[a-z]|br|t[dhr]\b)"
_MATH = rf"(?:{_PLAIN}|\\.)"
_ENVIRONMENT = r"(?:equation|align|aligned|gather|multline|eqnarray|array|cases|[pbv]?matrix)\*?"
_DISPLAY = rf"\$\$ \s*+ {_MATH}++ \s*+ \$\$"
VERBATIM = re.compile(
    rf"""
      \\ (?: (?P<escape> [\\$`] | \[ [\d,\s–-]++ \\\]                  # not math: \$5, \[12\], \[sic\], \(see note\)
                      | \[ (?=[^\\]*?[^\W\d]{{3}}) (?:[^\W_]|[ ,.'])++ \\\]
                      | \( (?:[A-Za-z][a-z]{{2,}}+,?\ )++ [a-z]{{3,}}+ \\\) )
           | (?P<bracket> < ) (?!/t[dh]>|br)
           | \[ \s*+ (?:{_PLAIN}|\$|\\[^\[\]])++ \s*+ \\\]
           | \( (?:{_PLAIN}|\$|\\[^()])++ \\\)
           | begin\{{(?P<name>{_ENVIRONMENT})\}}
             (?:{_PLAIN}|\$|\\(?!(?:begin|end)\{{(?P=name)\}}).)*+ \\end\{{(?P=name)\}} )
    | \$ (?: \$ \s*+ (?P<doubled> {_DISPLAY} | \$ {_MATH}++ \$(?!\$) ) \s*+ \$\$
           | \$ \s*+ (?:{_MATH}|\$(?=[^$\n]{{1,80}}+\$[^$]))++ \s*+ \$\$
           | (?=[^$]{{0,2000}}?(?:\\[a-zA-Z,;{{]|\^|_\{{)) {_MATH}++ \$(?!\d)            # LaTeX, however it is spaced
           | (?![\s)]|\d[^$\s]*+\s) {_MATH}++ (?<!\s)\$(?!\d) )                          # any other that is no price
    | < (?: (?P<markup> (?P<element>math|pre|svg|script|style|textarea)\b (?:[^<]++|<(?!/?(?P=element)\b))*+
                        </(?P=element)> | !-- (?:[^<-]++|-(?!->)|<(?!!--))*+ --> | !(?i:doctype)[^<>]*+> )
          | (?:[\w.+-]++@|https?://) [^\s<>]++ > )
    | ` (?<![`a-zA-Z]`)(?P<ticks>`*+) (?P<code> (?:[^`<\n]++|<(?!/t[dh]>))++ ) `(?P=ticks)(?!`)
    | !\[ (?P<alt> (?:[^\[\]]++|\[[^\[\]]*+\])*+ ) \]
      (?: \( (?P<source> (?:[^()\n]++|\([^()\n]*+\))*+ ) \) | \[\w*+\] | (?=\n|\Z) )
    """,
    re.VERBOSE | re.DOTALL,
)
PLACEHOLDER = re.compile(rf"{ASIDE}(\d+){END}")
LATEX_LINE = re.compile(r"\\[a-zA-Z]{2,}+\*?[{_^]")
LATEX_MARK = re.compile(r"\\[\\,;:!{}]|(?<!\\)_(?=[{\\])|(?<=[{^])\*")
LATEX_STYLE = re.compile(
    r"\\(text(?:bf|it|sc|tt|su(?:per|b)script)|emph|(?:sub)*section\*?|title)\{([^{}\\\n]*+)\}(?![_^])"
)
TAG_OF_STYLE = {"textbf": "b", "textit": "i", "emph": "i", "textsuperscript": "sup", "textsubscript": "sub"}
TAG_OF_STYLE |= {"textsc": "span", "texttt": "code"}
TAG_OF_STYLE |= {"title": "h1", "section": "h2", "subsection": "h3"}
ESCAPED_TWICE = re.compile(r"&amp;(?=(?:amp|[lg]t|quot|#39|#x27);)")
BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")

_PICTURE = r"(?:image|picture|photo(?:graph)?|figure|illustration|logo|chart|graph|diagram|icon|图片|图像)"
DESCRIBED_IN_BRACKETS = re.compile(
    rf"\[(?<![\\\]]\[)(?i:(?:an? (?:\w++ )??)?{_PICTURE}(?: ?description| ?描述)?(?:[:：]| of | show(?:s|ing) ))"
    r"([^\[\]]{1,2000}+)\](?![(\[])"
)
# Each with a sign that it has. `(Image: Port Archive)` is a credit, and printed.
DESCRIBED_OTHERWISE = {
    "escription": r"(?im)^[*_> (]*+(?:image|picture|figure)(?: /page/\S++)? description[*_]*+:[*_ ]*+\n?([^\n]++)",
    "mage: ": r"(?im)^[*_]*+\(image: (an? [^\n]++)",
    "::>": r"<::((?:[^<:]++|<(?!::)|:(?!:>))*+)::>",  # Landing AI's
    " picture ": r"\*\*(?:==> picture \[[\d x]++\] intentionally omitted <==|-{5} \w++ of picture text -{5})\*\*()",
}
# Marker escapes the brackets in a link's text, where they open no math: `[\(3\)](#page-2-1)`.
LINK_IN_PAGE = re.compile(r"\[(?<!\\\[)(?:[^][\\\n]|\\.){1,200}+\]\(#")
# In `[Part A](10pts)` there is no address, and `[1]: Smith` is a reference.
NO_LINK = re.compile(r"\](?:\((?![#/<)]|\.\.?/|url\)|link\)|[a-z]++:\S|[^\s()]*?\w\.[a-zA-Z]{2})|:)")
LINE_OPENING = re.compile(
    r"""\n(?=[ \t#>*+\d-])(?:
        [ \t]{40,}+
      | [ \t]*+ (?: (?P<number>[1-9]\d{0,8}+|0)[.)](?=[ \n]|\Z) | (?P<zeros>0\d++)(?=[.)]\ ) )
      | [ \t]*+ (?P<heading>\#{1,6}+) (?: (?:\ ++\#++)++(?=\ ) | (?<=\#\#)(?=[^\W\d]) | [\xa0\u3000] )
      | [ \t]*+ (?P<leader> (?:[-+]\ ++){3,}+(?=\S) | (?:>\ ?){8} | >(?=[\d=]) | (?<=\n\n)>(?=\ \d++(?![.)]\ )) )
      | [ \t]{4,}+ (?![-*+]\ )
    )""",
    re.VERBOSE,
)
NUMBERED_ITEM = re.compile(rf"(?:<li>(\n<p>)?)? ?{ITEM}(\d++){END} ?")
BLOCK_TAG = re.compile(rf"((?:</?(?:t[dr]|(?i:{'|'.join(sorted(BLOCK_TAGS))}))\b[^<>]*+>)++)")
OTHER_THAN_NEW_LINE = re.compile(r"\b[A-Z]:\\|\\(?:[a-mo-zA-Z]|n(?:u|eq?|eg|i|ot|otin|abla|ewline)\b)|\A\s*+\\n\s*+\Z")
INLINE_MARKUP = re.compile(r"\\|_[^_<]*+_|\]\(")

_parser = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)  # for a table inside a quotation


def to_html(markdown: str) -> str:
    markdown = markdown.encode(errors="ignore").decode()  # half of a surrogate pair is no text
    for reserved in (ASIDE, END, ITEM, "\ufeff"):
        markdown = markdown.replace(reserved, "")
    text, language = page_of(markdown)
    if len(text) > MAX_CHARACTERS:
        return html.escape(text)  # a runaway: the scorer fails it for its length
    if language in ("html", "xhtml"):
        return text
    aside = _Aside()
    text = _with_fences_read(text, aside)
    if "</eq>" in text:  # MinerU's math in a cell
        text = text.replace("<eq>", "<math>").replace("</eq>", "</math>")
    if "](#" in text:
        text = LINK_IN_PAGE.sub(lambda link: re.sub(r"\\([][()])", lambda at: f"&#{ord(at[1])};", link[0]), text)
    text = VERBATIM.sub(aside.verbatim, with_tables_as_html(text))
    if "`" in text:  # what is left of them is no code
        text = re.sub(r"(?<!\\)`", r"\\`", text)
    if "\\" in text:
        text = _with_bare_latex_read(text, aside).replace(" \\\\\n", "\n")
    text = DESCRIBED_IN_BRACKETS.sub(lambda found: aside.keep(picture(found[1])), text)
    for sign, described in DESCRIBED_OTHERWISE.items():
        if sign in text:
            text = re.sub(described, lambda found: aside.keep(picture(found[1])), text)
    if "&amp;" in text:
        text = ESCAPED_TWICE.sub("&", text)
    text = NO_LINK.sub(lambda found: "]\\" + found[0][1], with_emphasis_as_tags(with_text_escaped(text)))
    converted = (_in_html(part) if is_html else _blocks(part) for part, is_html in stretches(text) if part.strip())
    return aside.put_back("\n".join(converted))


class _Aside:
    """Holds the HTML of what Markdown would damage, which a placeholder stands for."""

    def __init__(self) -> None:
        self._kept: list[str] = []

    def keep(self, converted: str) -> str:
        self._kept.append(converted)
        return f"{ASIDE}{len(self._kept) - 1}{END}"

    def text(self, written: str) -> str:
        if "&" in written:
            written = BARE_AMPERSAND.sub("&amp;", written)
        return self.keep(written.replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;"))

    def verbatim(self, found: re.Match[str]) -> str:
        if found.lastgroup == "escape":
            return found[0]
        if found["markup"]:
            return self.keep(found[0])
        if found["bracket"]:
            return "&lt;"
        if found["code"]:
            return self.keep(f"<code>{html.escape(found['code'].strip())}</code>")
        if found["alt"] is not None:
            alt, source = (re.sub(r"\\(\W)", r"\1", found[name] or "") for name in ("alt", "source"))
            return self.keep(f'<img src="{html.escape(source)}" alt="{html.escape(html.unescape(alt))}">')
        return self.text(f"$${found['doubled'].strip('$')}$$" if found["doubled"] else found[0])

    def put_back(self, converted: str) -> str:
        """What was kept may hold a placeholder itself, as a comment may hold a fence."""
        return PLACEHOLDER.sub(lambda found: self.put_back(self._kept[int(found[1])]), converted)


def _with_fences_read(text: str, aside: _Aside, depth: int = 0) -> str:
    pieces, done = [], 0
    for fence in fences(text):
        pieces += [text[done : fence.start], "\n", _read_fence(fence, aside, depth), "\n"]
        done = fence.end
    return "".join(pieces) + text[done:]


def _read_fence(fence: Fence, aside: _Aside, depth: int) -> str:
    """A model fences a table or an equation to say what notation it is in. Any other fence is code on the page."""
    language, body = fence.language, fence.body
    is_table = re.match(r"\s*+(?:<table\b|\|[^\n]*+\n[ |:]*+--)", body) and language in (*PAGE_LANGUAGES, "", "table")
    if is_table or (language in ("markdown", "md") and depth < 2):
        return _with_fences_read(body, aside, depth + 1)
    if language in ("latex", "tex", "math", "otsl") and not re.search(r"\\(?:documentclass|usepackage)", body):
        is_delimited = language == "otsl" or re.search(r"\$|(?<!\\)\\[\[(]|\\begin\{(?:tab|long)", body)
        return body if is_delimited else aside.text(f"$$\n{body}$$")
    code = aside.keep(f"<pre><code>{html.escape(body, quote=False)}</code></pre>")
    return f"<figure>{code}</figure>" if language == "mermaid" else f"<div>{code}</div>"


def _with_bare_latex_read(text: str, aside: _Aside) -> str:
    """Outside math, LaTeX's styles are styles, and a line of other commands keeps its backslashes and scripts."""

    def styled(found: re.Match[str]) -> str:
        tag = TAG_OF_STYLE.get(found[1].rstrip("*"), "h4")
        return f"<{tag}>{found[2]}</{tag}>"

    if not LATEX_LINE.search(text):
        return text
    lines = LATEX_STYLE.sub(styled, text).split("\n")
    return "\n".join(
        LATEX_MARK.sub(lambda sign: aside.text(sign[0]), line) if LATEX_LINE.search(line) else line for line in lines
    )


def _blocks(markdown: str) -> str:
    markdown = LINE_OPENING.sub(_line_opening, "\n" + markdown)
    converted = _parser.html(markdown)
    if "<pre><code>" in converted:  # parsers indent prose, so an indent makes no code
        converted = _parser.html(re.sub(r"(?m)^[ \t]++|(?<=[ \t])[ \t]++", "", markdown).replace("\t", " "))
    if ITEM in converted:  # each item keeps its written number, where Markdown would count from the first
        converted = NUMBERED_ITEM.sub(_numbered_item, converted)
    return converted


def _line_opening(found: re.Match[str]) -> str:
    if found["number"]:
        return f"{found[0]} {ITEM}{found['number']}{END}"
    if found["zeros"]:
        return f"\n{found['zeros']}\\"
    if found["leader"]:
        return f"\n\\{found['leader']}"
    return f"\n{found['heading']} " if found["heading"] else "\n"


def _numbered_item(found: re.Match[str]) -> str:
    return f'<li value="{found[2]}">{found[1] or ""}' if found[0].startswith("<li>") else " "


def _in_html(written: str) -> str:
    """Between the tags of blocks, such as in a cell, only inline Markdown is read."""
    if not INLINE_MARKUP.search(written):
        return written
    pieces = BLOCK_TAG.split(written)
    pieces[::2] = [_inline(piece) if piece and INLINE_MARKUP.search(piece) else piece for piece in pieces[::2]]
    return "".join(pieces)


def _inline(markdown: str) -> str:
    """A space that is written as a reference keeps the line from opening any block."""
    if "\\n" in markdown and not OTHER_THAN_NEW_LINE.search(markdown):  # as PaddleOCR-VL breaks a cell's lines
        markdown = markdown.replace("\\n", "<br>")
    return _parser.html("&#32;" + markdown.replace("\n", " ")).removeprefix("<p> ").removesuffix("</p>\n")
