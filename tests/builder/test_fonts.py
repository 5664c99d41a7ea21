"""A page whose fonts are not embedded is drawn whole, or refused."""

import numpy as np
import pytest
from builder import pdfs
from builder.folders import Folders

from opb import pages
from opb.errors import OpbError

JAPANESE = "当社の取締役の報酬は株主総会において決議しております"


def collection(order, encoding, text):
    """Text in one of Adobe's character collections, which any font of that language can draw."""
    return pdfs.in_font(_composite(order, f"/{encoding}"), [text.encode("utf-16be").hex()])


def numbered(text, named=True, apart=False):
    """Text given as the glyph numbers of a font that is not there."""
    codes = [f"{40 + index:04x}" for index in range(len(text))]
    names = " ".join(f"<{code}> <{ord(letter):04x}>" for code, letter in zip(codes, text, strict=True))
    font = _composite("Identity", "/Identity-H" + "/ToUnicode 5 0 R" * named)
    return pdfs.in_font(font, codes if apart else ["".join(codes)], f"{len(text)} beginbfchar {names} endbfchar")


def _composite(order, encoding):
    glyphs = f"/CIDSystemInfo<</Registry(Adobe)/Ordering({order})/Supplement 0>>/FontDescriptor<</Flags 4>>"
    inner = f"<</Type/Font/Subtype/CIDFontType2/BaseFont/Absent{glyphs}>>"
    return f"<</Type/Font/Subtype/Type0/BaseFont/Absent/Encoding{encoding}/DescendantFonts[{inner}]>>"


@pytest.mark.parametrize(
    "content",
    [
        collection("Japan1", "UniJIS-UCS2-H", "取締役の報"),
        collection("GB1", "UniGB-UCS2-H", "简体中文页"),
        collection("CNS1", "UniCNS-UCS2-H", "繁體中文頁"),
        collection("Korea1", "UniKS-UCS2-H", "안녕하세요"),
        numbered("简体中文页"),
        numbered("简体中文页", apart=True),
        numbered("Текст"),
        numbered("Σελίς"),
    ],
    ids=range(8),
)
def test_every_letter_is_drawn(tmp_path, content):
    (path := tmp_path / "page.pdf").write_bytes(content)
    pages.check_page(path)
    ink = np.asarray(pages.render(path, dpi=72).convert("L")) < 128
    assert [ink[:, left : left + 20].sum() > 10 for left in range(20, 140, 20)] == [True] * 5 + [False]


@pytest.mark.parametrize(
    "content",
    [numbered("ภาษาไทย"), numbered("مرحبا"), numbered("שלום", apart=True), numbered("x" * 25, named=False)],
    ids=range(4),
)
def test_text_that_no_font_can_draw_is_refused(tmp_path, content):
    (path := tmp_path / "page.pdf").write_bytes(content)
    for use in (pages.check_page, pages.render):
        with pytest.raises(OpbError, match="does not embed the font Absent"):
            use(path)


def test_the_builder_reads_text_drawn_by_the_stand_in(tmp_path):
    folders = Folders(tmp_path, {"a.pdf": collection("Japan1", "UniJIS-UCS2-H", JAPANESE), "b.pdf": numbered("مرحبا")})
    assert JAPANESE[:20] in folders.wanted()
    assert "b.pdf, page 1: cannot be drawn whole: the PDF does not embed" in folders.notes
    assert [row.document for row in folders.rows] == ["a.pdf"]
