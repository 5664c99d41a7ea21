"""All of one page's signals, and the score made of them."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Annotated, Any, Literal

import msgspec

from opb.dataset import makers
from opb.errors import OpbError
from opb.ocr.readers import Reader
from opb.ocr.reading import Reading, read_page
from opb.runs.outputs import Source
from opb.scorers.contract import Case
from opb.scorers.reference_free import agreement, composite, models, tables
from opb.scorers.reference_free.output import Output, trigram_f1
from opb.scorers.reference_free.render import VARIANTS, Comparison
from opb.unit_tests.derive.places import squeezed
from opb.util.validate import convert, suggest

# What a wholly wrong structure costs, of the text that it holds. Set, not fitted: trigrams cannot see these faults.
ORDER_COST, FORMULA_COST = 0.05, 1.0
# What a table costs, of the whole score, however few letters it holds. A flattened one keeps its words, and at a
# higher cost it would rank below an output that has lost a paragraph.
LOST_TABLE_COST, FLAT_TABLE_COST = 0.25, 0.03
FULL_PAGE = 1.15  # times the estimate from its ink, which runs a little low
LEGIBLE = 0.5  # the share of a page that a reader must be sure of
WEIGHABLE = {*composite.WEIGHTS, "reader_plain", "peers", "baseline", "ssim", "embedding", "confidence"}
WEIGHABLE |= {f"ink_f1_{variant}" for variant in VARIANTS}


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    reader: Literal["auto", "rapidocr", "tesseract"] = "auto"
    languages: str = "eng"  # Tesseract's, as in eng+rus
    embedding_model: str | None = None
    weights: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1)]] | None = None


def read_options(written: dict[str, Any]) -> Options:
    prefix = "scorer_options.reference_free."
    options = convert(written, Options, prefix)
    for name in (options.weights or {}).keys() - WEIGHABLE:
        raise OpbError(f"{prefix}weights: unknown signal {name}: {suggest(name, WEIGHABLE)}")
    if options.weights is not None and not any(options.weights.values()):
        raise OpbError(f"{prefix}weights: give at least one signal a weight above 0")
    if (options.weights or {}).get("embedding") and not options.embedding_model:
        raise OpbError(f"{prefix}weights: the signal embedding needs embedding_model")
    return options


def score(case: Case, peers: Sequence[Source] = ()) -> dict[str, Any] | None:
    options = read_options(case.options)
    if not case.outputs:
        outcome = case.page.outcome
        return None if outcome and not outcome.error else {"score": 0.0, "note": "the page failed"}
    output = Output(case.outputs)
    reader, reading = _choose_reading(case, options)
    parts: dict[str, Any] = models.token_signals(output.blocks)
    if output.has_boxes or options.embedding_model:
        comparison = Comparison(case.dataset.page_file(case.row), output)
        if output.has_boxes:
            parts = comparison.signals() | parts
        if options.embedding_model:
            parts["embedding"] = models.embedding_similarity(options.embedding_model, comparison.elements())
    parts = _against_reading(reading, output, parts.get("formula_shapes")) | parts
    if likenesses := [trigram_f1(output.letters, peer.letters) for peer in _readable(peers)]:
        parts["peers"] = fmean(likenesses)
    parts |= {"read_by": reader, "self_graded": int(_is_relative(case, reader))}
    if parts["self_graded"]:
        parts["note"] = f"read by {reader}, a relative of this system, which flatters it"
    elif reading.legible < LEGIBLE:
        parts["note"] = f"{reader} could read less than half of the page, so the score mostly compares lengths"
    weights = options.weights or composite.WEIGHTS
    return {"score": composite.combine(parts, weights), **parts} if any(map(weights.get, parts)) else None


def _is_relative(case: Case, reader: Reader) -> bool:
    """By the system's name and the model that answered. A folder of predictions has only its own name."""
    model = case.page.outcome and case.page.outcome.model
    return makers.is_relative(f"{case.run.system} {model}", reader)


def _readable(peers: Sequence[Source]) -> Iterator[Output]:
    for peer in peers:
        with suppress(OpbError):
            if outputs := peer.read().outputs:
                yield Output(outputs)


def _choose_reading(case: Case, options: Options) -> tuple[Reader, Reading]:
    """RapidOCR reads, and Tesseract does for RapidOCR's relatives. The other steps in where the first cannot read."""
    order: list[Reader] = ["rapidocr", "tesseract"] if shutil.which("tesseract") else ["rapidocr"]
    if options.reader != "auto":
        order = [options.reader]
    order.sort(key=lambda reader: _is_relative(case, reader))
    readings = {}
    for reader in order:
        readings[reader] = read_page(case.dataset.page_file(case.row), reader, options.languages)
        if readings[reader].legible >= LEGIBLE:
            return reader, readings[reader]
    reader = "rapidocr" if "rapidocr" in readings else reader  # it skips a strange script, where Tesseract guesses
    return reader, readings[reader]


def _against_reading(reading: Reading, output: Output, formula_shapes: float | None) -> dict[str, float]:
    lines, written = reading.lines, len(output.letters)
    starts = agreement.locate(lines, output.letters)
    counts = written, FULL_PAGE * reading.ink_characters
    parts = {
        **agreement.text_agreement(lines, starts, output.letters),
        "reader_plain": trigram_f1(output.letters, "".join(line.letters for line in lines)),
        "ink_budget": min(counts) / max(counts) if any(counts) else 1.0,
        "legible": reading.legible,
    }
    losses = []  # in letters
    if (order := agreement.order_agreement(lines, starts)) is not None:
        parts["order"] = order
        losses.append(ORDER_COST * (1 - order) * written)
    if formulas := output.formulas:
        read = agreement.symbol_agreement(lines, formulas)
        parts["formulas"] = read if formula_shapes is None else (read + formula_shapes) / 2
        # Squared, since a right formula falls a little short too, and must not lose to one left as loose symbols.
        losses.append(FORMULA_COST * (1 - parts["formulas"]) ** 2 * len(squeezed("".join(formulas))))
    structure = max(0, 1 - sum(losses) / max(written, 1))
    if output.has_html and (fates := tables.fates(lines, output)):
        parts["tables"] = fmean(
            [max(0, 1 - fate.lost - fate.flattened) for fate in fates], [fate.cells for fate in fates]
        )
        structure *= 1 - max(
            fate.certainty * (LOST_TABLE_COST * fate.lost + FLAT_TABLE_COST * fate.flattened) for fate in fates
        )
    return parts | {"structure": structure}
