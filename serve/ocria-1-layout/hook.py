"""The calls of `ocria_grounding` are unconfirmed: compare them with examples/serve_boxes.py, beside the weights."""

import base64
import io
import math
import os
from contextlib import closing
from functools import cache

from prompts import beside_weights

WORKERS = 1  # each holds the weights
DPI, MAX_PIXELS = 300, 4_100_000
DETECTOR = "docling-project/docling-layout-heron", "8f39ad3c0b4c58e9c2d2c84a38465abf757272d8"


@cache
def load():
    import ocria_grounding
    from huggingface_hub import snapshot_download

    detector = snapshot_download(DETECTOR[0], revision=DETECTOR[1])
    return ocria_grounding.load(os.environ["OPB_WEIGHTS_DIR"]), ocria_grounding.load_detector(detector)


def picture_and_words(page):
    """The picture that the model sees, and a PDF's words with their boxes in its pixels."""
    import pypdfium2
    from ocria_grounding.pdf import page_words
    from PIL import Image

    if page.suffix == ".pdf":
        with closing(pypdfium2.PdfDocument(page)) as pdf:
            picture, words = pdf[0].render(DPI / 72).to_pil().convert("RGB"), page_words(str(page), 0, dpi=DPI)
    else:
        picture, words = Image.open(page).convert("RGB"), None
    scale = min(1, math.sqrt(MAX_PIXELS / math.prod(picture.size)))
    picture = picture.resize([int(side * scale) for side in picture.size], Image.Resampling.LANCZOS)
    return picture, words and [word | {"box": [edge * scale for edge in word["box"]]} for word in words]


def ask(picture):
    import httpx

    file = io.BytesIO()
    picture.save(file, "PNG")
    url = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    body = {
        "model": os.environ["OPB_WEIGHTS"],
        "messages": [
            {"role": "system", "content": beside_weights("prompt.txt")},
            {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]},
        ],
        "temperature": 0,
        "max_tokens": 24576,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    reply = httpx.post(os.environ["OPB_ENGINE_URL"] + "/v1/chat/completions", json=body, timeout=None, trust_env=False)
    return reply.raise_for_status().json()["choices"][0]


def parse(page):
    from ocria_grounding import ground_layout

    picture, words = picture_and_words(page)
    choice = ask(picture)
    markdown = choice["message"]["content"] or ""
    layout = ground_layout(*load(), picture, markdown, words)
    notes = ["the reply was cut off; what it had written is kept"] * (choice["finish_reason"] == "length")
    return {
        "markdown": markdown,
        "blocks": layout["items"],
        "size": [layout["width"], layout["height"]],
        "notes": notes,
    }
