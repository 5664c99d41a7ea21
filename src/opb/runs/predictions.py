"""A page's prediction file, read as people really write it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import msgspec

from opb.dataset.files import read_text
from opb.dataset.manifest import OUTPUTS
from opb.document.labels import SHARED, Label, Size, plain
from opb.errors import OpbError
from opb.util.validate import suggest

MAX_BYTES = 20_000_000
FORMATS = {
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".mmd": "markdown",
    ".html": "html",
    ".htm": "html",
}
KEYS = {"md": "markdown", "box": "bbox", "bounding_box": "bbox", "type": "label", "category": "label"}
AMBIGUOUS_LABELS = ("header",)  # a heading, or the top of a page?
EDGES = ("x0", "y0", "x1", "y1")
BOX_SCALE = re.compile(r"page|(?P<size>[1-9]\d*)(?:x(?P<height>[1-9]\d*)|(?P<unit>px|dpi))?")
OVERHANG = 1.5  # a box may stick out of the page; past this, it is not in fractions of the page


class Unusable(OpbError):
    """A file of broken output. It fails its own page, and grading goes on."""


def read_prediction(path: Path, box_frame: Size | None = None) -> dict[str, Any]:
    """A page's outputs, as `read_outputs` gives them."""
    from opb.document.outputs import read_outputs  # commands that grade nothing import this module too

    form = FORMATS.get(path.suffix.lower())
    if form is None:
        raise OpbError(f"{path}: a prediction's name must end in .json, .md or .html")
    try:
        text = read_text(path, MAX_BYTES)
    except OpbError as error:
        if path.is_file() and path.stat().st_size > MAX_BYTES:
            raise Unusable(f"{path}: a runaway output, larger than the limit of {MAX_BYTES:,} bytes") from None
        if isinstance(error.__cause__, UnicodeDecodeError) and error.__cause__.reason == "unexpected end of data":
            raise Unusable(f"{path}: cut off in the middle of a character") from error
        raise
    if form == "json" and not _is_raw_reply(text):
        return read_outputs(_json_outputs(text, path, box_frame), box_frame)
    return read_outputs({"html" if form == "html" else "markdown": text}, box_frame)


def box_frame(scale: str, page_size: Callable[[], Size]) -> Size:
    """The page's width and height in the unit that `--box-scale` names. `page_size` gives them in points or pixels."""
    found = BOX_SCALE.fullmatch(scale.strip().lower())
    if not found:
        raise OpbError(
            f"--box-scale {scale!r}: expected what the boxes run up to, as in 1000, 1654x2339, 2048px (the image's "
            "longer side), 200dpi (for PDF pages) or page (a PDF's points, or an image's pixels)"
        )
    if found["size"] and not found["unit"]:
        return float(found["size"]), float(found["height"] or found["size"])
    width, height = page_size()
    factor = float(found["size"]) / (72 if found["unit"] == "dpi" else max(width, height)) if found["size"] else 1
    return width * factor, height * factor


def _is_raw_reply(text: str) -> bool:
    """A model's array of blocks, saved under .json. With the keys `label` and `bbox`, it is the `blocks` output."""
    from opb.document.outputs import grammar_of

    if re.match(r"\s*+\{", text):
        return False
    grammar = grammar_of(text)
    return grammar is not None and grammar.fields[0] not in ("label", "type")


def _json_outputs(text: str, path: Path, frame: Size | None) -> dict[str, Any]:
    page = _only_page(_decode(text, path), path)
    outputs = {name: page[name] for name in OUTPUTS if page.get(name) is not None}
    if page and not page.keys() & {*OUTPUTS, "error"}:
        raise OpbError(f"{path}: has none of the keys {', '.join(OUTPUTS)}, but {list(page)!r:.200}")
    blocks = outputs.get("blocks")
    if isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks):
        outputs["blocks"] = [_block(_plain_keys(block), path) for block in blocks]
        _to_fractions(outputs["blocks"], dict(zip(("width", "height"), frame or (), strict=False)) | page, path)
    return outputs


def _decode(text: str, path: Path) -> Any:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(text)
    # Python's own reader also takes NaN, a line break in a string, and half a surrogate pair, which becomes "?".
    try:
        return json.loads(json.dumps(json.loads(text, strict=False), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise Unusable(f"{path}: not JSON: {error}") from error


def _only_page(content: Any, path: Path) -> dict[str, Any]:
    """The page in `{"pages": [page]}`, `[page]`, `page` or a bare list of blocks."""
    if isinstance(content, dict):
        content = _plain_keys(content)
        if not content.keys() & OUTPUTS:
            content = content.get("pages", content)
    pages = content if isinstance(content, list) else [content]
    if not all(isinstance(page, dict) for page in pages):
        raise Unusable(f'{path}: not of the form {{"pages": [{{"html": "...", "blocks": [...]}}]}}')
    pages = [_plain_keys(page) for page in pages]
    if pages and all("bbox" in page and "label" in page and "blocks" not in page for page in pages):
        return {"blocks": pages}
    if len(pages) > 1:
        raise OpbError(f"{path}: holds {len(pages)} pages; a prediction is for one")
    return pages[0] if pages else {}


def _plain_keys(record: dict[str, Any]) -> dict[str, Any]:
    """Keys in lower case, and common synonyms where the proper key is missing."""
    lower = {key.strip().lower(): value for key, value in record.items()}
    return {key if KEYS.get(key) in lower else KEYS.get(key, key): value for key, value in lower.items()}


def _block(block: dict[str, Any], path: Path) -> dict[str, Any]:
    if not block.keys() >= {"label", "bbox"} and block.keys() - {"label", "bbox", "text"}:
        raise OpbError(f"{path}: a block needs the keys label and bbox, but has {list(block)!r:.200}")
    if isinstance(block.get("label"), str):
        block["label"] = _label(block["label"], path)
    block["text"] = block.get("text") or ""
    return block


def _label(written: str, path: Path) -> str:
    spelling, labels = plain(written), get_args(Label)
    label = SHARED.get(spelling) or SHARED.get(spelling.removesuffix("s"))
    if label and spelling not in AMBIGUOUS_LABELS:
        return label
    raise OpbError(f"{path}: unknown block label {written[:80]!r}; {suggest(spelling[:80], labels)}")


def _to_fractions(blocks: list[dict[str, Any]], page: dict[str, Any], path: Path) -> None:
    """Rewrite the boxes as fractions of the page. Any other unit needs the page's width and height beside them."""
    written = [block.get("bbox") for block in blocks]
    written = [[box.get(edge) for edge in EDGES] if isinstance(box, dict) else box for box in written]
    try:
        boxes = msgspec.convert(written, list[tuple[float, float, float, float]], strict=False)
    except msgspec.ValidationError:
        return
    if sum(x1 < x0 or y1 < y0 for x0, y0, x1, y1 in boxes) > max(1, len(boxes) / 2):
        raise OpbError(f"{path}: most boxes end before they start; give [x0, y0, x1, y1] from the page's top left")
    width = height = 1.0
    if any(max(box) > OVERHANG for box in boxes):
        width, height = (size if isinstance(size := page.get(side), int | float) else 0 for side in ("width", "height"))
        if min(width, height) <= 0 or any(max(x1 / width, y1 / height) > OVERHANG for _, _, x1, y1 in boxes):
            raise OpbError(
                f"{path}: the box {list(max(boxes, key=max))} looks like pixels; give fractions of the page, "
                'from 0 to 1, or its "width" and "height" in the same unit beside "blocks", or use --box-scale'
            )
    for block, (x0, y0, x1, y1) in zip(blocks, boxes, strict=True):
        block["bbox"] = [x0 / width, y0 / height, x1 / width, y1 / height]
