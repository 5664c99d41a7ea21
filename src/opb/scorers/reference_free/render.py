"""Render and compare: the page beside a drawing of its output, in the five published variants."""

from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from PIL import Image

from opb.ocr import pixels
from opb.ocr.pixels import Pixels
from opb.scorers.reference_free import ink
from opb.scorers.reference_free.draw import draw
from opb.scorers.reference_free.output import MAX_FORMULAS, Block, Output

LONG_EDGE = 1100
# The kinds of block that each variant keeps. The boxes of the others are painted white.
VARIANTS = {
    "ocr_text": {"text"},
    "ocr_formula": {"formula"},
    "ocr_table": {"table"},
    "ocr_all": {"text", "formula", "table"},
    "ocr_all_no_mask": {"text", "formula", "table", "picture"},
}
MISSING, ADDED, SHARED = (213, 60, 0), (0, 114, 220), (190, 190, 190)  # the difference's colours


class Comparison:
    def __init__(self, page_file: Path, output: Output) -> None:
        self.blocks = output.blocks
        self.original = pixels.page_pixels(page_file, LONG_EDGE, "L")
        height, width = self.original.shape
        self.render = draw(output, width, height)
        self.original_ink, self.render_ink = ink.find_ink(self.original), ink.find_ink(self.render)
        self.tolerance = ink.line_pitch(self.original_ink) / 2

    def signals(self) -> dict[str, float]:
        """Ink F1 of each variant that has something to judge, the formulas' shapes, and `ocr_all`'s baseline."""
        kinds = {block.kind for block in self.blocks}
        found = {}
        for variant, kept in VARIANTS.items():
            if len(kept) > 1 or kept & kinds:
                shown = self.shown(variant)
                found[f"ink_f1_{variant}"] = ink.ink_f1(
                    self.original_ink & shown, self.render_ink & shown, self.tolerance
                )
        if formulas := [block for block in self.blocks if block.kind == "formula" and block.text]:
            found["formula_shapes"] = fmean(map(self._shape_match, formulas[:MAX_FORMULAS]))
        return found | ink.baseline(*self.masked("ocr_all"))

    def shown(self, variant: str) -> Pixels:
        """0 where the variant paints white. Ink that no block claims stays, and so does text within a picture's box."""
        shown = np.ones_like(self.original)
        for block in sorted(self.blocks, key=lambda block: block.kind in VARIANTS[variant]):
            shown[block.area(shown.shape)] = block.kind in VARIANTS[variant]
        return shown

    def masked(self, variant: str) -> tuple[Pixels, Pixels]:
        white = (1 - self.shown(variant)) * 255
        return self.original | white, self.render | white

    def elements(self) -> list[tuple[Pixels, Pixels]]:
        """The original and the render of each block that is drawn, or else of the whole page."""
        areas = [block.area(self.original.shape) for block in self.blocks if block.kind != "picture"]
        return [(self.original[area], self.render[area]) for area in areas] or [self.masked("ocr_all")]

    def _shape_match(self, block: Block) -> float:
        """How alike a formula and its drawing are, stretched to one size and blurred past the traits of a font."""
        area = block.area(self.original.shape)
        original, render = (_cropped(image[area]) for image in (self.original_ink, self.render_ink))
        if not original.size or not render.size:
            return 0
        size = (max(8, round(24 * original.shape[1] / original.shape[0])), 24)
        a, b = (
            cv2.resize(image.astype(np.float32), size, interpolation=cv2.INTER_AREA) for image in (original, render)
        )
        a, b = (cv2.GaussianBlur(image, (0, 0), 3, sigmaY=1.5) for image in (a, b))
        return max(0, float(cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED)[0, 0]))

    def pictures(self) -> dict[str, Image.Image]:
        original, render = self.original_ink & self.shown("ocr_all"), self.render_ink
        difference = np.full((*original.shape, 3), 255, np.uint8)
        difference[(original | render) > 0] = SHARED
        difference[original > pixels.near(render, self.tolerance)] = MISSING
        difference[render > pixels.near(original, self.tolerance)] = ADDED
        images = {"original": self.original, "render": self.render, "difference": difference}
        return {name: Image.fromarray(image) for name, image in images.items()}


def _cropped(marks: Pixels) -> Pixels:
    left, top, width, height = cv2.boundingRect(marks)
    return marks[top : top + height, left : left + width]
