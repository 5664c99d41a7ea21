"""Small pieces for translating a system's markup. They move its words, and never change them."""

import html

from opb.document.wrapping import picture as picture


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def element(tag: str, text: str) -> str:
    """Plain text as an HTML element, or nothing if there is none."""
    return f"<{tag}>{html.escape(text, quote=False)}</{tag}>" if text else ""


def cell(content: str, *, header: bool, rows: int, columns: int) -> str:
    tag = "th" if header else "td"
    spans = "".join(f' {name}="{span:d}"' for name, span in (("rowspan", rows), ("colspan", columns)) if span > 1)
    return f"<{tag}{spans}>{content}</{tag}>"
