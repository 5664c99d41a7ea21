"""Made-up pages. `official.json` has the figures that OmniDocBench's own scorer (1.6.0, 9dc1decf) gave for them."""

FIRST = "The ferry left the harbour at seven and turned north past the old signal tower."
SECOND = "Gulls followed it as far as the breakwater, where the wind rose and they went back."
THIRD = "By noon the island was in sight, low and green under a bank of cloud."
TABLE = "<table><tr><td>Port</td><td>Fee</td></tr><tr><td>Leith</td><td>12</td></tr></table>"
PIPES = "| Port | Fee |\n|---|---|\n| Leith | 12 |\n"
FIELDS = {"table": "html", "equation_isolated": "latex"}


def record(name, blocks, relations=(), **attributes):
    """A block is a text, a displayed formula, a table, or a pair of a category and any of those."""
    written = []
    for number, block in enumerate(blocks, 1):
        kind = "table" if block[:6] == "<table" else "equation_isolated" if block[:2] == "$$" else "text_block"
        kind, content = block if isinstance(block, tuple) else (kind, block)
        top = 100 * number
        box = [100, top, 900, top, 900, top + 80, 100, top + 80]
        common = {"category_type": kind, "poly": box, "ignore": False, "order": number, "anno_id": number}
        written.append(common | {"attribute": {}, FIELDS.get(kind, "text"): content})
    links = [{"source_anno_id": a, "target_anno_id": b, "relation_type": "truncated"} for a, b in relations]
    info = {"image_path": f"{name}.jpg", "width": 1000, "height": 1000, "page_no": 0, "page_attribute": attributes}
    return {"layout_dets": written, "page_info": info, "extra": {"relation": links}}


def paragraphs(*texts):
    return "\n\n".join(texts)


# By name: the gold's blocks, and the Markdown.
PAGES = {
    "right": ([("title", "Harbour news"), FIRST, SECOND], paragraphs("# Harbour *news*", FIRST, SECOND)),
    "empty": ([FIRST, TABLE, "$$a+b$$"], ""),
    "signs-unseen": ([FIRST, "It fell by -3.5% in May"], paragraphs(FIRST, "It fell by 35 in May")),
    "case-counts": ([FIRST, SECOND], paragraphs(FIRST.upper()[:9] + FIRST[9:], SECOND)),
    "invention-free": ([FIRST, SECOND], paragraphs(FIRST, THIRD, SECOND, SECOND)),
    "joined": ([FIRST, SECOND, THIRD], paragraphs(f"{FIRST} {SECOND}", THIRD)),
    "split": ([f"{FIRST} {SECOND} {THIRD}", "Signed, the pilot"], paragraphs(FIRST, SECOND, THIRD, "Signed the pilot")),
    "swapped": ([FIRST, SECOND, THIRD], paragraphs(SECOND, FIRST, THIRD)),
    "omitted": ([("header", "Gazette"), FIRST, SECOND, THIRD], paragraphs(FIRST, THIRD)),
    "title-like-footer": ([("title", "The Gazette"), FIRST, ("footer", "4 The Gazette")], f"The Gazette\n\n{FIRST}"),
    "single-lines": ([FIRST, SECOND], f"{SECOND}\n{FIRST}"),
    "rule-shifts-places": ([FIRST, "$$a+b=c$$", SECOND, THIRD], paragraphs("---", FIRST, "$$a+b=c$$", SECOND, THIRD)),
    "inline-math": ([r"Let $\alpha_{1}$ be ① here", FIRST], paragraphs("Let α_1 be 1 here", FIRST)),
    "second-look": (
        [FIRST, r"Let $\alpha+\beta=\Gamma_{X}$ be so", SECOND],
        paragraphs(FIRST, "Let", r"$$\alpha+\beta=\Gamma_{X}$$", "be so", SECOND),
    ),
    "chinese": (
        ["渡轮七点离开港口，向北驶过旧信号塔。", "海鸥跟到防波堤。"],
        "渡轮七点离开港口,\n\n向北驶过旧信号培\n\n海鸥跟到防波堤",
    ),
    "fenced": ([FIRST, SECOND], f"```markdown\n{FIRST} ![a gull](gull.png)\n\n<div>{SECOND}</div>\n```"),
    "first-table-unplaced": ([FIRST, TABLE, SECOND], paragraphs(FIRST, TABLE, SECOND)),
    "wrong-cell": ([TABLE], TABLE.replace("12", "97")),
    "bold-cell": ([TABLE], TABLE.replace("Fee", "<b>Fee</b>")),
    "table-styles": ([TABLE], TABLE.replace("<td>Port</td>", '<th class="a"> <span>Port</span> </th>')),
    "lost-row": ([TABLE], "<table><tbody><tr><td>Leith</td><td>12</td></tr></tbody></table>"),
    "merged-cells": ([TABLE], TABLE.replace("<td>Port</td><td>Fee", '<td colspan="2">Port Fee')),
    "unclosed-cells": ([TABLE], "<table><td>Port<td>Fee<tr><td>Leith</td></b><td><b>12</td></tr></table>"),
    "bad-span": ([TABLE], TABLE.replace("<td>Port", '<td colspan="x">Port')),
    "cut-table": ([TABLE], TABLE.removesuffix("</table>")),
    "pipes": ([FIRST, TABLE], paragraphs(FIRST, PIPES)),
    "pipes-colon": ([TABLE], PIPES.replace("Fee", "Fee:")),
    "pipes-eat-line-above": ([FIRST, SECOND, TABLE], f"{FIRST}\n\n{SECOND}\n{PIPES}"),
    "extra-table": ([TABLE], paragraphs("<table><tr><td>Tides</td></tr></table>", TABLE)),
    "fonts-free": ([r"$$\mathbf{E}=\varepsilon\left(\frac{a}{b}\right)$$"], r"\[E=\epsilon(\dfrac{a}{b})\tag{1}\]"),
    "wrong-digit": ([r"$$x^{2}+y_{i}=\sqrt{10}$$"], r"$$x^3+y_i=\sqrt{10}$$"),
    "rows": ([r"$$\begin{aligned}a&=b+1\\c&=d-2\end{aligned}$$"], paragraphs("$$a=b+1$$", "$$c=d-3$$")),
    "rows-joined": (["$$a+b+c=d+e+f+g$$"], r"$$\begin{aligned}&a+b+c\\&=d+e+f+g\end{aligned}$$"),
    "inline-for-display": ([FIRST, r"$$a^2+b^2=c^2$$"], paragraphs(FIRST, "so that $a^2+b^2=c^2$ holds")),
    "plain-for-display": ([FIRST, r"$$12\times3=36$$"], paragraphs(FIRST, "12×3=36")),
    "wide-comma": (["$$a+b=c，$$"], "$$a+b=c,$$"),
    "chinese-formula": (["$$速度=路程+1$$"], r"$$\text{速度}=\text{路径}+1$$"),
    "unpaired-brace": ([r"$$a+\frac{b}{c}$$"], r"$$a+\frac{b}{c$$"),
    "cases": (
        [r"$$f=\begin{cases}1&x>0\\0&x<0\end{cases}$$"],
        r"$$f=\left\{\begin{array}{ll}1&x>0\\0&x<1\end{array}\right.$$",
    ),
}
