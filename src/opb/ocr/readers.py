"""The independent readers. RapidOCR's detector finds a page's lines, and either reader reads their pictures."""

import io
import os
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np
import rapidocr
from PIL import Image
from rapidocr.utils.process_img import get_rotate_crop_image

from opb.errors import OpbError
from opb.ocr.pixels import Pixels
from opb.systems.local.tesseract import language_folder, tesseract_says
from opb.unit_tests.derive.places import squeezed

Reader = Literal["rapidocr", "tesseract"]
Words = list[tuple[str, float]]  # each with the reader's confidence, from 0 to 1
DETECTION_EDGE = 1600
GUTTER = 0.8  # of a line's height


class Lines(NamedTuple):
    page: Pixels  # upright
    turns: int  # the quarter turns to the left that made it so
    boxes: Pixels
    pictures: list[Pixels]  # laid level


def version(reader: Reader, languages: str) -> list[str]:
    """All that can change a reading. Raises if the reader is not installed."""
    if reader == "rapidocr":
        return [metadata.version("rapidocr")]
    language_folder("OCR", languages)
    return [metadata.version("rapidocr"), *tesseract_says("--version").split()[:2], languages]


def find_lines(page: Pixels) -> Lines:
    boxes, lines = _detect(page)
    longest = np.argsort([-line.shape[1] / line.shape[0] for line in lines])[:3]
    turns = int(2 * _tall(boxes[longest]).sum() > len(longest)) + 2 * _upside_down([lines[n] for n in longest])
    if turns:
        page = np.ascontiguousarray(np.rot90(page, turns))
        boxes, lines = _detect(page)
    for n in np.flatnonzero(_tall(boxes)):  # as in a margin, or on a chart's axis
        lines[n] = np.rot90(lines[n], 2 * _upside_down([lines[n]]))
    return Lines(page, turns, boxes, lines)


def read_lines(lines: list[Pixels], reader: Reader, languages: str) -> list[Words]:
    if not lines:
        return []
    return _by_rapidocr(lines) if reader == "rapidocr" else _by_tesseract(lines, languages)


def _detect(page: Pixels) -> tuple[Pixels, list[Pixels]]:
    """A tall line's picture comes turned a quarter to the left."""
    found = _rapidocr()(page, use_det=True, use_cls=False, use_rec=False).boxes
    pieces = [piece for line in ([] if found is None else found) for piece in _split(page, line.astype(np.float32))]
    corners = np.array(pieces, np.float32).reshape(-1, 4, 2)
    boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
    return boxes, [np.ascontiguousarray(get_rotate_crop_image(page, line)) for line in corners]


def _split(page: Pixels, corners: Pixels) -> list[Pixels]:
    """The detector joins lines across a narrow gutter. Part them at any gap that is nearly as wide as they are high."""
    top_left, top_right, bottom_right, bottom_left = corners
    if top_right[0] - top_left[0] < 8 * (bottom_left[1] - top_left[1]):
        return [corners]
    grey = cv2.cvtColor(get_rotate_crop_image(page, corners), cv2.COLOR_RGB2GRAY)
    contrast = np.ptp(grey[len(grey) // 6 : len(grey) - len(grey) // 6], axis=0)
    inked = np.flatnonzero(contrast > contrast.max() / 4)
    gaps = np.flatnonzero(np.diff(inked) > GUTTER * len(grey))
    margin = len(grey) / 4
    starts, ends = [0, *(inked[gaps + 1] - margin)], [*(inked[gaps] + margin), grey.shape[1]]
    top, bottom = (top_right - top_left) / grey.shape[1], (bottom_right - bottom_left) / grey.shape[1]
    return [
        np.array([top_left + a * top, top_left + b * top, bottom_left + b * bottom, bottom_left + a * bottom])
        for a, b in zip(starts, ends, strict=True)
    ]


def _tall(boxes: Pixels) -> Pixels:
    tall: Pixels = boxes[:, 3] - boxes[:, 1] >= 1.5 * (boxes[:, 2] - boxes[:, 0])
    return tall


def _upside_down(lines: list[Pixels]) -> bool:
    """Whether the lines' beginnings read clearly better the other way up."""

    def sure_characters(turns: int) -> int:
        read = read_lines([np.rot90(line[:, : 8 * len(line)], turns) for line in lines], "rapidocr", "")
        return sum(len(squeezed(text)) for words in read for text, confidence in words if confidence > 0.95)

    return sure_characters(2) > 1.5 * sure_characters(0) + 2


@cache
def _rapidocr() -> Any:
    cv2.setNumThreads(1)  # pages already run side by side
    models = Path(rapidocr.__file__).parent / "models"
    if not (models / "PP-OCRv6_det_small.onnx").exists():
        raise OpbError(f"RapidOCR {metadata.version('rapidocr')} lacks the models that opb reads with: install 3.10")
    return rapidocr.RapidOCR(
        params={
            # Named paths keep RapidOCR to the models in its wheel: it downloads nothing.
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Det.limit_type": "max",
            "Det.limit_side_len": DETECTION_EDGE,
            "Det.max_candidates": 3000,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "Global.use_preprocess_img": False,
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )


def _by_rapidocr(lines: list[Pixels]) -> list[Words]:
    read = _rapidocr().recognize_txt(lines)
    return [[(text, float(sure))] for text, sure in zip(read.txts, read.scores, strict=True)]


def _by_tesseract(lines: list[Pixels], languages: str) -> list[Words]:
    """One call, on a TIFF that has a line a page."""
    first, *rest = map(_dark_on_light, lines)
    tiff = io.BytesIO()
    first.save(tiff, "TIFF", save_all=True, append_images=rest)
    command = ["tesseract", "stdin", "stdout", "-l", languages, "--psm", "7", "-c", "tessedit_do_invert=0", "tsv"]
    done = subprocess.run(
        command, input=tiff.getvalue(), capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
    )
    if done.returncode:
        raise OpbError(f"tesseract ended with {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
    readings: list[Words] = [[] for _ in lines]
    for row in done.stdout.splitlines()[1:]:
        _, page, *_, sure, word = row.decode().split("\t")
        if word.strip():
            readings[int(page) - 1].append((word, float(sure) / 100))
    return readings


def _dark_on_light(line: Pixels) -> Image.Image:
    grey: Pixels = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY)
    if np.median(grey) < grey.mean():
        grey = 255 - grey
    scale = 48 / len(grey)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return Image.fromarray(np.pad(grey, 8, constant_values=np.percentile(grey, 75)))
