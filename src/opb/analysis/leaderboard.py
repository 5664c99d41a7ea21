"""The leaderboard: each ranked system's scores with their intervals, its rank and its tier."""

from typing import TypedDict

import msgspec
import numpy as np
import pyarrow

from opb.analysis.bootstrap import DEFAULT, Bootstrap, Resampling, Score
from opb.analysis.field import ESTIMATE, Cohort, Field, Unranked, grade_field, has_ranked_tests
from opb.analysis.graded import GradedRun
from opb.analysis.verdicts import HARD, Verdicts
from opb.grading.grades import read_scores
from opb.scorers.lines import TEXT_TABLES

MEASURES = {
    "headline": "Ranked by the headline",
    "text_tables": "No headline, for want of layout: ranked by text + tables",
    ESTIMATE: "No ranked tests: ordered by the reference-free score, which is an estimate",
}
TIER_RULE = (
    "Going down the ranking, a system shares the tier above it if its interval overlaps that of the tier's first "
    "system; otherwise it opens the next tier."
)


class ExtraScore(TypedDict):
    """The result of a scorer that does not rank."""

    score: float | None
    pages: int
    parts: dict[str, float]


class Entry(msgspec.Struct, kw_only=True):
    """A ranked system. Ranks and tiers count among the systems that are `ranked_by` the same measure."""

    name: str
    run: str
    ranked_by: str
    rank: int = 0
    tier: int = 0
    scores: dict[str, Score | None]  # by measure and by family
    slices: dict[str, Score | None]  # by `kind:name`: the hard slices, then the suites
    extra_scorers: dict[str, ExtraScore]
    usd_per_1000_pages: float | None
    cost_estimated: bool
    latency: float | None
    refusals: int
    weights: str | None
    parameters: str | None
    made_tests: bool

    @property
    def standing(self) -> Score:
        score = self.scores[self.ranked_by]
        assert score is not None
        return score


class Leaderboard(msgspec.Struct):
    dataset: str | None
    benchmark_version: str | None
    pages: int
    groups: list[str]  # on a subset, the headline is the mean over these
    resampling: Resampling
    systems: list[Entry]
    unranked: list[Unranked]


def leaderboard(field: Field, resampling: Resampling = DEFAULT) -> Leaderboard:
    """Bring the runs' grades up to date, and rank them."""
    return rank(grade_field(field), resampling)


def rank(cohort: Cohort, resampling: Resampling = DEFAULT) -> Leaderboard:
    if not cohort.runs:
        return Leaderboard(None, None, 0, [], resampling, [], cohort.unranked)
    first = cohort.runs[0].summary
    scores, slices = _scores(cohort.verdicts, resampling) if has_ranked_tests(first) else _estimates(cohort, resampling)
    entries = []
    for index, (run, name) in enumerate(zip(cohort.runs, cohort.names(), strict=True)):
        summary, about = run.summary, run.summary["about"]
        entry = Entry(
            name=name,
            run=summary["run"],
            ranked_by=next(measure for measure in MEASURES if measure in scores and scores[measure][index]),
            scores={key: found[index] for key, found in scores.items()},
            slices={key: found[index] for key, found in slices.items()},
            extra_scorers={
                scorer: ExtraScore(score=extra["score"], pages=extra["pages"], parts=extra["parts"])
                for scorer, extra in run.extra_scorers.items()
            },
            weights=about.get("weights"),
            parameters=about.get("parameters"),
            made_tests=bool(about.get("made_tests")),
            usd_per_1000_pages=summary["usd_per_1000_pages"],
            cost_estimated=summary["cost_estimated"],
            latency=summary["latency"],
            refusals=summary["refusals"],
        )
        entries.append(entry)
    ranked = [entry for measure in MEASURES for entry in _in_order([e for e in entries if e.ranked_by == measure])]
    version, groups = first["benchmark_version"], list(first["groups"])
    return Leaderboard(first["dataset"]["name"], version, first["rows"], groups, resampling, ranked, cohort.unranked)


def page_scores(run: GradedRun, scorer: str) -> dict[str, float]:
    lines = read_scores(run.folder.path / scorer)
    return {page_id: float(line["score"]) for page_id, line in lines.items() if line.get("score") is not None}


Columns = dict[str, list[Score | None]]  # a score for each run


def _scores(verdicts: Verdicts, resampling: Resampling) -> tuple[Columns, Columns]:
    bootstrap = Bootstrap(verdicts, resampling)
    scores = {
        "headline": bootstrap.headlines(),
        "text_tables": bootstrap.scores(*verdicts.families(TEXT_TABLES if "layout" in verdicts.ranked else ())),
        **{name: bootstrap.scores(mask) for name, mask in verdicts.labels("family").items()},
    }
    tags, suites = verdicts.slices["tag"], verdicts.slices["suite"]
    masks = {f"tag:{tag}": tags[tag] for tag in HARD if tag in tags}
    masks |= {f"suite:{suite}": mask for suite, mask in suites.items() if len(suites) > 1}
    return scores, {name: bootstrap.scores(mask) for name, mask in masks.items()}


def _estimates(cohort: Cohort, resampling: Resampling) -> tuple[Columns, Columns]:
    """Each page counts as one test, passed in part. A page that a run has no score for counts as 0."""
    scores = [page_scores(run, ESTIMATE) for run in cohort.runs]
    pages = sorted(set().union(*scores))
    documents = {row.page_id: row.document for row in cohort.dataset.rows} if cohort.dataset else {}
    table = pyarrow.table({"page_id": pages, "document": [documents.get(page, page) for page in pages]})
    passed = np.array([[run.get(page, 0.0) for page in pages] for run in scores])
    verdicts = Verdicts(table, passed, np.ones(passed.shape, bool))
    return {ESTIMATE: Bootstrap(verdicts, resampling).scores(np.ones(len(pages), bool))}, {}


def _in_order(entries: list[Entry]) -> list[Entry]:
    """In order. Equal scores share a rank."""
    entries = sorted(entries, key=lambda entry: (-entry.standing.score, entry.name))
    leader = None
    for entry in entries:
        entry.rank = 1 + sum(other.standing.score > entry.standing.score for other in entries)
        entry.tier = leader.tier if leader else 0
        if leader is None or entry.standing.high < leader.standing.low:
            leader = entry
            entry.tier += 1
    return entries
