"""A page's gold blocks and a parser's Markdown in; the matched pairs and the page's scores out."""

from collections.abc import Sequence
from itertools import islice
from math import inf
from statistics import fmean
from typing import NamedTuple

import msgspec

from opb.dataset.omnidocbench import Block
from opb.scorers.omnidocbench.assign import assign, distance, distances
from opb.scorers.omnidocbench.cdm import cdm
from opb.scorers.omnidocbench.cut import MOST_ITEMS, Pieces, cut
from opb.scorers.omnidocbench.formulas import Offer, offer_of, pair_formulas
from opb.scorers.omnidocbench.items import FORMULA, TABLE, Item, without_empty
from opb.scorers.omnidocbench.match import ABSORBING, SCORED, Budget, Match, match
from opb.scorers.omnidocbench.normal import without_delimiters
from opb.scorers.omnidocbench.tables import normal_table, table_tree
from opb.scorers.omnidocbench.teds import teds, work
from opb.scorers.omnidocbench.texts import text_pairs
from opb.scorers.omnidocbench.typeset import stacked, typeset

MOST_TABLE_WORK = 20_000_000  # for a page: about 2,200 cells against as many, where the official scorer gives up too
ROW_STEP = 0.001  # between the order numbers of a gold formula's rows


class Pair(msgspec.Struct):
    kind: str  # text, table or latex
    gold: str
    found: str  # empty if nothing was matched
    order: list[float]  # the gold's numbers
    place: float | None  # of what was found
    normal: tuple[str, str]  # the two as they are compared
    score: float = 0.0  # 1 less the edit distance, TEDS or CDM
    structure: float = 0.0  # TEDS without the cells' content


class Page(NamedTuple):
    pairs: list[Pair]
    scores: dict[str, float]  # only those that its gold has something for
    limited: bool  # whether some of the work was left undone, for its size


def score_pages(pages: Sequence[tuple[Sequence[Block], str]]) -> list[Page]:
    """Several at once, so that one call to KaTeX serves them all."""
    matched = [_match_page(blocks, markdown) for blocks, markdown in pages]
    formulas = [pair for pairs, _ in matched for pair in pairs if pair.kind == "latex" and pair.found]
    formulas = [pair for pair in formulas if len(pair.found) <= 1_000 + 20 * len(pair.gold)]  # a loop earns nothing
    glyphs = typeset(latex for pair in formulas for latex in (pair.gold, pair.found))
    for pair in formulas:
        pair.score = cdm(glyphs[pair.gold], glyphs[pair.found])
    return [
        Page(pairs, _scores(blocks, pairs), limited)
        for (blocks, _), (pairs, limited) in zip(pages, matched, strict=True)
    ]


def _match_page(blocks: Sequence[Block], markdown: str) -> tuple[list[Pair], bool]:
    budget, pieces = Budget(), cut(markdown)
    items = [Item(block.category, block.content, block.order) for block in blocks]
    matchable = (item.normalised() for item in items if item.category in SCORED | ABSORBING | {FORMULA})
    rows = [row for item in matchable for row in item.rows(ROW_STEP)]
    gold = without_empty(rows)
    predicted = without_empty(list(islice((row for item in pieces.items for row in item.rows()), MOST_ITEMS)))
    matches = match(gold, predicted, budget)
    pairs = [_pair("text", *found) for found in text_pairs(gold, predicted, matches, budget)]
    for pair in pairs:
        pair.score = 1 - distance(*pair.normal)
    formulas = [row for row in rows if row.is_formula and row.normal]
    pairs += _formula_pairs(formulas, _formula_matches(gold, predicted, matches, pieces), pieces, budget)
    tables, too_large = _table_pairs([item for item in items if item.category == TABLE], pieces.tables)
    return pairs + tables, pieces.shortened or too_large or budget.steps <= 0


def _pair(kind: str, gold: Sequence[Item], found: Sequence[Item], normal: tuple[str, str] = ("", "")) -> Pair:
    gold_text, found_text = ("\n".join(item.text for item in items) for items in (gold, found))
    normal = (normal[0] or gold_text, normal[1] or found_text)
    return Pair(kind, gold_text, found_text, [item.place for item in gold], found[0].place if found else None, normal)


def _formula_matches(gold: list[Item], predicted: list[Item], matches: list[Match], pieces: Pieces) -> Offer | None:
    """What matching the whole page gave each formula row, unless it mixed formulas with text or moved their places."""
    own = [found for found in sorted(matches) if any(gold[i].is_formula for i in found.gold)]
    partners = (predicted[j] for found in own for j in found.predicted)
    first_empty = min((item.place for item in pieces.items if not item.normal), default=inf)
    is_sound = all(item.is_formula and item.place < first_empty for item in partners)
    return offer_of(own, predicted) if is_sound and all(len(found.gold) == 1 for found in own) else None


def _formula_pairs(rows: list[Item], first: Offer | None, pieces: Pieces, budget: Budget) -> list[Pair]:
    if not rows:
        return []
    candidates = sorted((item for item in pieces.items + pieces.spare if item.is_formula), key=lambda item: item.place)
    pairs = []
    for row, run in zip(rows, pair_formulas(rows, without_empty(candidates), first, budget), strict=True):
        pairs.append(pair := _pair("latex", [row], run, (row.normal, "".join(item.normal for item in run))))
        pair.gold = without_delimiters(row.text)
        pair.found = stacked([without_delimiters(item.text) for item in run])
    return pairs


def _table_pairs(gold: list[Item], predicted: list[Item]) -> tuple[list[Pair], bool]:
    """And whether any was too large to compare."""
    if not gold:
        return [], False
    wanted, given = ([normal_table(table.text) for table in tables] for tables in (gold, predicted))
    partners = dict(assign(distances(wanted, given)))
    pairs, work_left, too_large = [], MOST_TABLE_WORK, False
    for i, table in enumerate(gold):
        if (j := partners.get(i)) is None:
            pairs.append(_pair("table", [table], []))
            continue
        pairs.append(pair := _pair("table", [table], [predicted[j]], (wanted[i], given[j])))
        if j == 0:  # the official scorer loses the place of a page's first table, which so counts as left out
            pair.place = None
        first, second = map(table_tree, pair.normal)
        if first and second and (needed := work(first, second)) <= work_left:
            work_left -= needed
            pair.score, pair.structure = teds(first, second)
        elif first and second:
            too_large = True
    return pairs, too_large


def _scores(blocks: Sequence[Block], pairs: list[Pair]) -> dict[str, float]:
    texts, tables, formulas = ([pair for pair in pairs if pair.kind == kind] for kind in ("text", "table", "latex"))
    scores = {}
    if texts:
        lengths = [max(map(len, pair.normal)) for pair in texts]
        wrong = sum(round((1 - pair.score) * length) for pair, length in zip(texts, lengths, strict=True))
        scores["text_edit"] = wrong / sum(lengths)
    if tables:
        scores["table_teds"] = fmean(pair.score for pair in tables)
        scores["table_teds_structure"] = fmean(pair.structure for pair in tables)
    if any(block.category == FORMULA for block in blocks):
        scores["formula_cdm"] = fmean([pair.score for pair in formulas] or [0])
    if right := sorted(number for pair in pairs for number in pair.order if number):
        found = sorted((pair for pair in pairs if pair.place is not None), key=lambda pair: pair.place or 0)
        scores["order_edit"] = distance(right, [number for pair in found for number in pair.order if number])
    return scores
