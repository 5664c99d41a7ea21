"""For a system that writes only HTML: its page as the Markdown that other benchmarks' rules expect."""

import re

from selectolax.lexbor import LexborHTMLParser

_BLOCKS = (
    "p, div, h1, h2, h3, h4, h5, h6, li, ul, ol, dt, dd, pre, blockquote, figure, figcaption, header, footer, section, "
    "article, aside, nav, address, hr"
)


def markdown_of(html: str) -> str:
    """Blocks become paragraphs, math elements get LaTeX's brackets, and tables stay HTML. All other markup goes."""
    page = LexborHTMLParser(html)
    page.strip_tags(["head", "script", "style"])
    for math in page.css("math"):
        source = math.css_first('annotation[encoding="application/x-tex"]') or math
        latex = (math.attributes.get("alttext") or source.text()).strip()
        math.replace_with(f"\\[{latex}\\]" if math.attributes.get("display") == "block" else f"\\({latex}\\)")
    while table := page.css_first("table"):
        table.replace_with(f"\n\n{table.html}\n\n")
    for numbered in page.css("ol"):
        start = numbered.attributes.get("start") or ""
        items = [item for item in numbered.iter() if item.tag == "li"]
        for number, item in enumerate(items, int(start) if re.fullmatch("[0-9]{1,6}", start) else 1):
            first = next((node for node in item.traverse(include_text=True) if (node.text_content or "").strip()), None)
            if first and not re.match(r"\s*\(?\w{1,3}[.)、）]", first.text()):
                first.insert_before(f"{number}. ")
    for block in page.css(_BLOCKS):
        block.insert_before("\n\n")
        block.insert_after("\n\n")
    for line_break in page.css("br"):
        line_break.replace_with("\n")
    return page.text()
