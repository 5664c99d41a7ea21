"""Signals that need only pixels: ink F1, and the SSIM and MSE baseline."""

import cv2
import numpy as np

from opb.ocr.pixels import Pixels, near


def find_ink(grey: Pixels) -> Pixels:
    """1 where a pixel stands out from its surroundings, so shading is no ink and light text on dark is."""
    paper = cv2.resize(cv2.medianBlur(grey[::4, ::4].copy(), 11), grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    contrast = cv2.absdiff(grey, paper)
    otsu, _ = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)
    return (contrast > max(otsu, 24)).astype(np.uint8)  # the floor keeps a blank scan's grain out


def _glyphs(ink: Pixels) -> Pixels:
    """Left, top, width and height of the marks of about a letter's size: no dots, rules or drawings."""
    marks = cv2.connectedComponentsWithStats(ink)[2][1:, :4]
    marks = marks[marks[:, 3] >= 3]
    usual = np.median(marks[:, 3]) if len(marks) else 0
    glyphs: Pixels = marks[(marks[:, 3] > usual / 2) & (marks[:, 3] < 5 * usual) & (marks[:, 2] < 12 * marks[:, 3])]
    return glyphs


def line_pitch(ink: Pixels) -> float:
    """Pixels from one line to the next: the first strong echo of the rows' ink, in strips since columns differ."""
    if not len(glyphs := _glyphs(ink)):
        return 2
    height = int(np.median(glyphs[:, 3]))
    rows = cv2.resize(ink.astype(np.float32), (8, len(ink)), interpolation=cv2.INTER_AREA)
    rows = np.minimum(rows, 0.5)  # a rule must not outweigh the text
    echo = np.array([(rows[lag:] * rows[:-lag]).sum() for lag in range(height, 6 * height)])
    rise = echo - np.minimum.accumulate(echo)
    peaks = [i for i in range(1, len(rise) - 1) if rise[i - 1] < rise[i] >= max(rise[i + 1], rise.max() / 2)]
    return height + peaks[0] if peaks else 2 * height


def ink_f1(original: Pixels, render: Pixels, tolerance: float) -> float:
    """Ink counts as found when the other image has ink within `tolerance` pixels, across and down."""
    if not original.any() or not render.any():
        return float(original.any() == render.any())
    precision = np.count_nonzero(render & near(original, tolerance)) / np.count_nonzero(render)
    recall = np.count_nonzero(original & near(render, tolerance)) / np.count_nonzero(original)
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0


def baseline(original: Pixels, render: Pixels) -> dict[str, float]:
    """The published baseline's SSIM and MSE, with its weights rescaled for the missing LPIPS."""
    a, b = _thresholded(original), _thresholded(render)
    mean_a, mean_b, mean_ab = (cv2.blur(image, (7, 7))[3:-3, 3:-3] for image in (a, b, a * b))
    # On pixels of 0 and 1, the mean of the squares is the mean. 49/48 makes the variances a sample's.
    variances = (mean_a - mean_a**2 + mean_b - mean_b**2) * 49 / 48
    covariance = (mean_ab - mean_a * mean_b) * 49 / 48
    brightness = (2 * mean_a * mean_b + 0.01**2) / (mean_a**2 + mean_b**2 + 0.01**2)
    ssim = float(np.mean(brightness * (2 * covariance + 0.03**2) / (variances + 0.03**2)))
    mse = float(np.mean((a - b) ** 2))
    return {"ssim": ssim, "mse": mse, "baseline": (0.4 * ssim + 0.3 * (1 - mse)) / 0.7}


def _thresholded(grey: Pixels) -> Pixels:
    square = cv2.resize(grey, (512, 512), interpolation=cv2.INTER_AREA)
    binary = cv2.adaptiveThreshold(square, 1, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, cv2.THRESH_BINARY, 11, 2)
    return cv2.morphologyEx(binary, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8)).astype(np.float32)
