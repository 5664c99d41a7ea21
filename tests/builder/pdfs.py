"""Small PDFs, written by hand so that a test decides exactly what is drawn."""

PROSE = [
    "The ferry left the inner harbour at seven and",
    "turned north past the old signal tower while",
    "gulls followed the wake for about 12,480 yards",
    "until the fog lifted over the harbour wall.",
]
OTHER_PROSE = [
    "Cargo for the islands is weighed on the quay",
    "before it goes aboard, and heavy crates are",
    "lashed down amidships by the deck crew so",
    "that nothing can shift in a rising swell.",
]
SCAN = "q 600 0 0 800 0 0 cm BI /W 2 /H 2 /CS /G /BPC 8 /F /AHx ID e0 20 20 e0 > EI Q "


def text(lines, x=50, y=700, size=11, before="", font="F"):
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    return f"q BT {before} /{font} {size} Tf {size * 1.3} TL {x} {y} Td {shown} ET Q "


def pdf(*contents, page="", catalog="", trailer=""):
    """A page for each content stream. `page`, `catalog` and `trailer` are added to those dictionaries."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(contents)))
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>"]
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for key, name in {"F": "Helvetica", "Bold": "Helvetica-Bold", "Traced": "Fd1234-Identity-H"}.items()
    )
    # Its glyphs are g and p where its text says a and s.
    swap = f"/Encoding<</Differences[97/g 115/p]>>/ToUnicode {3 + 2 * len(contents)} 0 R"
    fonts += f"/Swapped<</Type/Font/Subtype/Type1/BaseFont/Times-Roman{swap}>>"
    for content in contents:
        own = f"/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R{page}"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{own}>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    identity = "1 beginbfrange <20> <7e> <0020> endbfrange"
    objects.append(f"<</Length {len(identity)}>>stream\n{identity}\nendstream")
    return _file(objects, trailer)


def _file(objects, trailer=""):
    body, offsets = "%PDF-1.4\n", ""
    for number, source in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n<</Size {size}/Root 1 0 R{trailer}>>"
    return f"{body}{end}\nstartxref\n{len(body)}\n%%EOF\n".encode("latin-1")


def filled_form(value):
    """Two pages, each with a filled text field."""
    field = f"<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V({value})/F 4/Rect[50 300 400 330]/DA(/Helv 12 Tf 0 g)>>"
    form = "/AcroForm<</Fields[]/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
    return pdf(text(PROSE), text(PROSE), page=f"/Annots[{field}]", catalog=form)


def encrypted():
    lock = f"/Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>"
    return pdf(text(PROSE), trailer=f"/Encrypt<<{lock}>>/ID[<{'01' * 16}><{'01' * 16}>]")


def in_font(font, strings, to_unicode=""):
    """One line of hexadecimal strings in 20 points, from x = 20. Object 5 is `to_unicode`."""
    content = "BT /F 20 Tf 20 400 Td " + " ".join(f"<{string}> Tj" for string in strings) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F {font}>>>>/Contents 4 0 R>>",
        *(f"<</Length {len(stream)}>>stream\n{stream}\nendstream" for stream in (content, to_unicode)),
    ]
    return _file(objects)
