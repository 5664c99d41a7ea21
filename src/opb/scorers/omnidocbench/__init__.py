"""OmniDocBench's end-to-end score, by our own implementation of its rules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from opb.dataset.dataset import Dataset
from opb.dataset.omnidocbench import Block, OmniDocBench
from opb.errors import OpbError
from opb.runs.summary import Summary
from opb.scorers.contract import Case, PageScore, Scorer
from opb.scorers.lines import Line

if TYPE_CHECKING:
    from opb.scorers.omnidocbench.page import Page

KEYS = ("text_edit", "table_teds", "table_teds_structure", "formula_cdm", "order_edit")
LONGEST_SHOWN = 20_000  # characters of a matched text


class Family(NamedTuple):
    key: str
    kind: str | None  # of the pairs that it is made of
    wanted: str  # what a page must have for full marks
    found: str  # how its figure is told


FAMILIES = {
    "text": Family("text_edit", "text", "has every paragraph's letters and digits", "{:.1%} of the text differs"),
    "tables": Family("table_teds", "table", "has every table, cell for cell", "the tables are {:.1%} alike"),
    "formulas": Family("formula_cdm", "latex", "has every formula, sign for sign", "the formulas are {:.1%} alike"),
    "order": Family("order_edit", None, "has every block in order", "{:.0%} of the blocks are missing or out of order"),
}


class OmniDocBenchScore(Scorer):
    name = "omnidocbench"
    title = "OmniDocBench, as opb computes it"
    follows = "OmniDocBench 1.6.0 (9dc1decf)"
    code = ("scorers/glyphs", "dataset/omnidocbench.py", "document/from_html.py", "document/tables.py")
    imports = ("opb.scorers.omnidocbench.page",)
    ranked_families = ("text", "tables", "formulas")
    reads_as_written = True

    def ranks(self, dataset: Dataset) -> bool:
        return isinstance(dataset, OmniDocBench)

    def score_pages(self, cases: Sequence[Case]) -> list[PageScore]:
        from opb.scorers.omnidocbench.page import score_pages

        dataset = cases[0].dataset
        if not isinstance(dataset, OmniDocBench):
            raise OpbError(f"{dataset.source}: the scorer omnidocbench needs a gold file in OmniDocBench's format")
        gold = [dataset.blocks(case.row) for case in cases]
        outputs = ["".join(case.page.texts[:1]) for case in cases]
        pages = score_pages(list(zip(gold, outputs, strict=True)))
        return [_page_score(*one, dataset.slices(one[0].row)) for one in zip(cases, gold, pages, strict=True)]

    def add_up(self, pages: Sequence[Mapping[str, Any]], lines: Iterable[Line]) -> dict[str, Any]:
        members = defaultdict(list)
        for page in pages:
            for tag in page["tags"]:
                members[tag].append(page)
        slices: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for tag in sorted(members):
            name, _, value = tag.partition(":")
            slices[name][value] = {"pages": len(members[tag]), **figures(members[tag])}
        limited = [page["id"] for page in pages if page["limited"]]
        return super().add_up(pages, lines) | figures(pages) | {"slices": dict(slices), "limited": limited}

    def describe(self, summary: Summary) -> list[tuple[str, str]]:
        found: dict[str, Any] = dict(summary)

        def shown(key: str) -> str:
            if found[key] is None:
                return "  none"
            return f"{found[key]:6.3f}  lower is better" if key.endswith("_edit") else f"{100 * found[key]:6.2f}"

        rows = [("overall", f"{shown('overall')}  opb's own computation, by the rules of {self.follows}")]
        if found["overall"] is None and found["score"] is not None:
            rows.append(("", f"{shown('score')}  the mean of those of text, tables and formulas that this gold has"))
        rows += [(key, shown(key)) for key in KEYS]
        if limited := found["limited"]:
            rows.append(("too large", f"{len(limited)} pages were scored only in part, such as {limited[0]}"))
        return rows


def figures(pages: Sequence[Mapping[str, Any]]) -> dict[str, float | None]:
    """The leaderboard's columns for any set of pages. Each is a mean over the pages that have it."""
    values = {key: [page[key] for page in pages if key in page] for key in KEYS}
    means = {key: fmean(found) for key, found in values.items() if found}
    parts = _ranked_credits(means)
    return {"overall": fmean(parts) if len(parts) == 3 else None} | {key: means.get(key) for key in KEYS}


def _credit(key: str, value: float) -> float:
    return 1 - value if key.endswith("_edit") else value


def _ranked_credits(scores: Mapping[str, float]) -> list[float]:
    keys = (FAMILIES[family].key for family in OmniDocBenchScore.ranked_families)
    return [_credit(key, scores[key]) for key in keys if key in scores]


def _page_score(case: Case, blocks: Sequence[Block], page: "Page", tags: list[str]) -> PageScore:
    row, boxes = case.row, {block.order: block.box for block in blocks if block.order}
    pairs = [
        {
            "kind": pair.kind,
            "wanted": pair.gold,
            "found": pair.found[:LONGEST_SHOWN],
            "score": pair.score,
            "box": boxes.get(int(pair.order[0])),
        }
        for pair in sorted(page.pairs, key=lambda pair: pair.order)
    ]
    lines = []
    for family, (key, kind, wanted, found) in FAMILIES.items():
        if key in page.scores:
            credit = _credit(key, page.scores[key])
            line: Any = Line(
                page_id=row.page_id,
                suite=row.suite,
                document=row.document,
                group=None,
                test_id=f"{row.page_id}_{key}",
                test_type=key,
                family=family,
                output_type="markdown",
                derivation="omnidocbench",
                tags=tags,
                result="pass" if credit == 1 else "fail",
                why=case.page.why or found.format(page.scores[key]),
                credit=credit,
            )
            lines.append(line | {"wanted": wanted, "pairs": [pair for pair in pairs if pair["kind"] == kind]})
    credits = _ranked_credits(page.scores)
    fields = {
        "status": "failed" if case.page.cause else "scored",
        "cause": case.page.cause,
        "score": fmean(credits) if credits else None,
        **page.scores,
        "tags": tags,
        "limited": page.limited,
        "pairs": pairs,
    }
    return PageScore(fields, lines)
