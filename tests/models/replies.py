"""One page (a heading, a table, a formula and a footer), as each model writes it."""

import json

from models.engine import completion

TABLE = "<table><tr><td>Port</td><td>4</td></tr></table>"
TEXTS = ["Tide log", TABLE, "a<b", "Page 7"]
LABELS = ["heading", "table", "equation", "page_furniture"]
BOXES = [[0.1, 0.05, 0.6, 0.1], [0.1, 0.2, 0.9, 0.5], [0.3, 0.6, 0.7, 0.7], [0.4, 0.9, 0.6, 0.95]]
MARKDOWN = f"# Tide log\n\n{TABLE}\n\n$$a<b$$\n\nPage 7"
FRONT = """---
primary_language: en
is_rotation_valid: {}
rotation_correction: {}
is_table: False
is_diagram: False
---
"""


def blocks(labels, frame=(1000, 1000), texts=TEXTS):
    boxes = [
        [round(edge * side, 3 if side == 1 else None) for edge, side in zip(box, frame * 2, strict=True)]
        for box in BOXES
    ]
    return zip(labels.split(), boxes, texts, strict=True)


def records(keys, *args):
    return [dict(zip(keys.split(), block, strict=True)) for block in blocks(*args)]


def written(form, *args):
    return "".join(form.format(*box, label=label, text=text) for label, box, text in blocks(*args))


PADDLE = "doc_title table display_formula footer"
DEEPSEEK = "title table equation footer"
DATALAB = written(
    '<div data-bbox="{} {} {} {}" data-label="{label}">{text}</div>',
    "Section-Header Table Equation-Block Page-Footer",
    (1000, 1000),
    ["<h2>Tide log</h2>", TABLE, '<math display="block">a<b</math>', "<p>Page 7</p>"],
)
QWEN = written(
    '<div class="{label}" data-bbox="{} {} {} {}">{text}</div>\n',
    "text table formula text",
    (1000, 1000),
    ["Tide log", TABLE, "$$a<b$$", "Page 7"],
)
HUNYUAN = [
    {"layout_type": label, "bbox": f"({x0},{y0}),({x1},{y0}),({x1},{y1}),({x0},{y1})", "text": text}
    for label, (x0, y0, x1, y1), text in blocks("doc_title table formula footer")
]
# The test page is 144 by 216 points. At 200 dpi on a grid of 28, that is 392 by 588 pixels.
DOTS = records("category bbox text", "Title Table Formula Page-footer", (392, 588))
DOCTAGS = written(
    "<{label}><loc_{}><loc_{}><loc_{}><loc_{}>{text}</{label}>\n",
    "title otsl formula page_footer",
    (500, 500),
    ["Tide log", "<fcel>Port<fcel>4<nl>", "a<b", "Page 7"],
)
DOCLANG = written(
    "<{label}>" + '<location value="{}"/>' * 4 + "{text}</{label}>",
    "heading table formula page_footer",
    (512, 512),
    ["Tide log", "<fcel/>Port<fcel/>4<nl/>", "a&lt;b", "Page 7"],
)
OCRIA = "```markdown\n" + MARKDOWN.replace(
    "Page 7", "<page_footer><page_number>Page 7</page_number></page_footer>\n```"
)
OVIS_BLOCKS = json.dumps(records("category bbox content", PADDLE))

CHAT = {
    "granite-docling-258m": f"<doctag>{DOCTAGS}</doctag><|end_of_text|>",
    "granite-docling-v2": f"<doclang>{DOCLANG}</doclang><|end_of_text|>",
    "ocria": OCRIA,
    "ovis": MARKDOWN + '\n\n<img src="images/bbox_80_50_600_400.jpg" />',
    "xiaomi": MARKDOWN.replace(TABLE, "<fcel>Port<fcel>4<nl>"),
    "chandra": DATALAB,
    "surya": DATALAB,
    "qwen": f"```html\n{QWEN}```",
    "dots": json.dumps(DOTS),
    "infinity": "```json\n" + json.dumps(records("category bbox text", "title table formula footer")) + "\n```",
    "hunyuan": json.dumps(HUNYUAN),
    "lighton": written("![{label}]({},{},{},{}) {text}\n\n", "title table formula footer"),
    "deepseek": written("<|ref|>{label}<|/ref|><|det|>[[{}, {}, {}, {}]]<|/det|>\n{text}\n\n", DEEPSEEK, (999, 999)),
    "unlimited-ocr-2": "<PAGE>" + written("<BLOCK>{label}[{},{},{},{}]<FORK>{text}\n", DEEPSEEK),
    "unlimited": written("<|det|>{label} [{}, {}, {}, {}]<|/det|>{text}\n", DEEPSEEK, (999, 999)),
    "olmocr": FRONT.format(True, 0) + MARKDOWN,
    "nanonets": MARKDOWN.replace("Page 7", "<page_number>Page 7</page_number>"),
}

PIXELS = (300, 450)
OXR_PAGE = {
    "page_size": {"w": 300, "h": 450},
    "blocks": records("type bbox content", "Title Table Formula Page-footer", PIXELS),
}
MINICPM = [block | {"order": order} for order, block in enumerate(records("label bbox content", PADDLE, PIXELS))]
PIPELINES = {
    "mineru": records("type bbox content", DEEPSEEK, (1, 1), MARKDOWN.split("\n\n")),
    "paddle": {
        "markdown": MARKDOWN,
        "parsing_res_list": records("block_label block_bbox block_content", PADDLE, PIXELS),
        "width": 300,
        "height": 450,
    },
    "glm": {
        "markdown": MARKDOWN + "\n\n![Image 0-0](imgs/cropped.jpg)",
        "blocks": records("native_label bbox_2d content", PADDLE),
    },
    "minicpm": {"markdown": MARKDOWN, "crop_blocks": MINICPM[::-1], "image_width": 300, "image_height": 450},
    "oxr": {"code": 0, "data": {"result": {"outputs": {"markdown": MARKDOWN, "json": {"pages": [OXR_PAGE]}}}}},
    "nemotron": {
        "markdown": MARKDOWN + "<tbc>",
        "blocks": records("class bbox content", "Title Table Formula Page-footer", (1, 1)),
    },
    "indra": {
        "markdown": MARKDOWN,
        "blocks": records("label bbox text", "Section-Header Table Equation-Block Page-Footer", (400, 600)),
        "source": "text",
        "rotation": 0,
    },
}
PIPELINES["pp-"] = PIPELINES["paddle"] | {"doc_preprocessor_res": {"angle": -1}}
MONKEY = [
    {"type": label, "bbox": box, "lines": [{"spans": [{"content": text}]}]}
    for label, box, text in blocks("title table_body interline_equation text", PIXELS)
]
MONKEY[1] = {"type": "table", "blocks": [MONKEY[1]]}
PIPELINES["monkey"] = {
    "markdown": MARKDOWN + "\n\n![](images/1f.jpg)",
    "pdf_info": [{"page_size": PIXELS, "para_blocks": MONKEY}],
    "page_info": {"width": 600, "height": 900},
    "layout_dets": [{"original_label": "number", "poly": [240, 810, 360, 810, 360, 850, 240, 850]}],
}
OCRIA_LAYOUT = {"width": 300, "height": 450, "items": records("type box md", "Title Table Formula Page-footer", PIXELS)}


def replies_of(model):
    """One for each request that a page takes."""
    second = {"ovisocr3": completion(OVIS_BLOCKS), "ocria-1-layout": OCRIA_LAYOUT}
    return [reply_of(model), second[model]] if model in second else [reply_of(model)]


def reply_of(model):
    everyone = {family: completion(text) for family, text in CHAT.items()} | PIPELINES
    return next(reply for family, reply in everyone.items() if model.startswith(family))
