"""The leaderboard: each ranked system's scores with their intervals, its rank and its tier."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

import msgspec
import numpy as np
import pyarrow

from opb.analysis.bootstrap import DEFAULT, Bootstrap, Gap, Resampling, Score
from opb.analysis.field import ESTIMATE, Cohort, Field, Unranked, grade_field, has_ranked_tests
from opb.analysis.graded import GradedRun
from opb.analysis.leads import Lead, find_lead, ranks, tiers
from opb.analysis.names import in_sequence
from opb.analysis.published import Published, is_published_dataset, published_for
from opb.analysis.verdicts import HARD, Mask, Verdicts
from opb.dataset import makers
from opb.grading.grades import read_scores
from opb.runs.summary import UNIT_TESTS, Summary

MEASURES = {
    "headline": "Ranked by the headline",
    "text_tables": "These parsers give no boxes, so they are ranked on text and tables only",
    ESTIMATE: "These pages have no ranked tests, so the order is by the reference-free score, which is an estimate",
}
# How a statement starts when not every system has a headline.
OPENINGS = {"text_tables": "On text and tables, which every parser takes", "headline": "With layout too"}
TIER_RULE = "No system shares a tier with one that really leads it. Equal scores share a tier."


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
    gap: Gap | None = None  # how far the first of those systems is ahead of this one
    scores: dict[str, Score | None]  # by measure and by family
    slices: dict[str, Score | None]  # by `kind:name`: the hard slices, then the suites
    extra_scorers: dict[str, ExtraScore]
    usd_per_1000_pages: float | None
    cost_estimated: bool
    latency: float | None
    cpu_seconds: float | None  # a page, for a local parser
    peak_memory_mb: int | None
    refusals: int
    coverage: float
    empty: int  # pages that came back without any text
    weights: str | None
    parameters: str | None
    made_tests: bool
    is_teacher: bool  # tests were taken from its output, so it never counts as the leader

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
    leads: list[Lead] = []  # the first compares all systems; a second, those that have a headline
    statement: list[str] = []  # the leads in plain sentences
    sequence: list[str] = []  # the systems' names in the order of their checkpoints, or else as they were given
    scorer: str = UNIT_TESTS  # that ranks the dataset
    follows: str | None = None  # the release of an official scorer whose rules it follows
    families: list[str] = []  # that make the headline
    published: Published | None = None


def leaderboard(field: Field, resampling: Resampling = DEFAULT) -> Leaderboard:
    """Bring the runs' grades up to date, and rank them."""
    return rank(grade_field(field), resampling)


def rank(cohort: Cohort, resampling: Resampling = DEFAULT, *, with_slices: bool = True) -> Leaderboard:
    if not cohort.runs:
        return Leaderboard(None, None, 0, [], resampling, [], cohort.unranked)
    first = cohort.runs[0].summary
    has_tests = has_ranked_tests(first)
    bootstrap = Bootstrap(cohort.verdicts if has_tests else _estimates(cohort), resampling)
    parts = _measures(bootstrap.verdicts) if has_tests else {ESTIMATE: [bootstrap.verdicts.counted[0]]}
    scores = {measure: bootstrap.scores(*masks) for measure, masks in parts.items() if measure != "headline"}
    sliced = _slices(bootstrap.verdicts) if has_tests and with_slices else {}
    slices = {name: bootstrap.scores(mask) for name, mask in sliced.items()}
    if has_tests:
        scores = {"headline": bootstrap.headlines(), **scores}
    derivations = list(cohort.verdicts.labels("derivation"))
    entries = []
    for index, (run, name) in enumerate(zip(cohort.runs, cohort.names(), strict=True)):
        summary, about = run.summary, run.summary["about"]
        entry = Entry(
            name=name,
            run=summary["run"],
            ranked_by=next(measure for measure in MEASURES if measure in scores and scores[measure][index]),
            scores={key: found[index] for key, found in scores.items()},
            slices={key: found[index] for key, found in slices.items()},
            extra_scorers={scorer: _extra_score(extra) for scorer, extra in run.extra_scorers.items()},
            weights=about.get("weights"),
            parameters=about.get("parameters"),
            made_tests=(is_published_dataset(summary) and bool(about.get("made_tests")))
            or makers.made_tests(summary["system"], derivations),
            is_teacher=makers.is_teacher(summary["system"], derivations),
            usd_per_1000_pages=summary["usd_per_1000_pages"],
            cost_estimated=summary["cost_estimated"],
            latency=summary["latency"],
            cpu_seconds=summary["cpu_seconds"],
            peak_memory_mb=summary["peak_memory_mb"],
            refusals=summary["refusals"],
            coverage=summary["coverage"],
            empty=summary["empty"],
        )
        entries.append(entry)
    leads = _compare(entries, bootstrap, parts)
    return Leaderboard(
        dataset=first["dataset"]["name"],
        benchmark_version=first["benchmark_version"],
        pages=first["rows"],
        groups=list(first["groups"]),
        resampling=resampling,
        systems=sorted(entries, key=lambda entry: (list(MEASURES).index(entry.ranked_by), entry.rank, entry.name)),
        unranked=cohort.unranked,
        leads=leads,
        statement=_statement(leads, entries, first["rows"]),
        sequence=in_sequence([entry.name for entry in entries]),
        scorer=first["scorer"],
        follows=first["follows"],
        families=first["ranked_families"] if has_tests else [],
        published=published_for(first),
    )


def page_scores(run: GradedRun, scorer: str) -> dict[str, float]:
    lines = read_scores(run.folder.path / scorer)
    return {page_id: float(line["score"]) for page_id, line in lines.items() if line.get("score") is not None}


def _extra_score(summary: Summary) -> ExtraScore:
    """A scorer that gives verdicts has its families for parts."""
    families = {name: family["score"] for name, family in summary.get("families", {}).items()}
    found = {"text_tables": summary.get("text_tables"), **families, **summary["parts"]}
    parts = {name: score for name, score in found.items() if score is not None}
    return ExtraScore(score=summary["score"], pages=summary["pages"], parts=parts)


def _measures(verdicts: Verdicts) -> dict[str, Sequence[Mask]]:
    """Each score that a system is given, with the sets of tests that it is the mean over."""
    families = {name: [mask] for name, mask in verdicts.labels("family").items()}
    return {"headline": verdicts.headline_parts(), "text_tables": verdicts.text_tables_parts(), **families}


def _slices(verdicts: Verdicts) -> dict[str, Mask]:
    tags, suites = verdicts.slices["tag"], verdicts.slices["suite"]
    masks = {f"tag:{tag}": tags[tag] for tag in HARD if tag in tags}
    return masks | {f"suite:{suite}": mask for suite, mask in suites.items() if len(suites) > 1}


def _estimates(cohort: Cohort) -> Verdicts:
    """Each page counts as one test, passed in part. A page that a run has no score for counts as 0."""
    scores = [page_scores(run, ESTIMATE) for run in cohort.runs]
    pages = sorted(set().union(*scores))
    documents = {row.page_id: row.document for row in cohort.dataset.rows} if cohort.dataset else {}
    table = pyarrow.table({"page_id": pages, "document": [documents.get(page, page) for page in pages]})
    passed = np.array([[run.get(page, 0.0) for page in pages] for run in scores])
    return Verdicts(table, passed, np.ones(passed.shape, bool))


def _compare(entries: Sequence[Entry], bootstrap: Bootstrap, parts: Mapping[str, Sequence[Mask]]) -> list[Lead]:
    """Fill in each entry's rank, tier and gap, and return who leads by each measure that some system is ranked by."""
    run_of = {entry.name: run for run, entry in enumerate(entries)}
    leads = []
    for measure in reversed(MEASURES):
        if not (ranked := [entry for entry in entries if entry.ranked_by == measure]):
            continue
        scores = {entry.name: score for entry in entries if (score := entry.scores[measure])}
        between = bootstrap.gaps(parts[measure], [run_of[name] for name in scores])

        def gap(a: str, b: str, between: Callable[[int, int], Gap] = between) -> Gap:
            return between(run_of[a], run_of[b])

        standings = {entry.name: entry.standing for entry in ranked}
        rank_of, tier_of, lead = ranks(standings), tiers(standings, gap), find_lead(measure, standings, gap)
        for entry in ranked:
            entry.rank, entry.tier, entry.gap = rank_of[entry.name], tier_of[entry.name], lead.gaps.get(entry.name)
        pupils = {name: score for name, score in scores.items() if not entries[run_of[name]].is_teacher}
        leads.append(find_lead(measure, pupils or scores, gap))
    return leads


def _statement(leads: Sequence[Lead], entries: Sequence[Entry], pages: int) -> list[str]:
    sentences = []
    for lead in leads:
        first, *more = lead.sentences()
        if len(leads) == 1:
            sentences += [first, *more]
        elif lead.gaps:
            sentences += [f"{OPENINGS[lead.measure]}: {first}", *more]
    leader = next(entry for entry in entries if entry.name == leads[0].leader)
    if failed := round((1 - leader.coverage) * pages):
        sentences.append(f"{leader.name} failed on {failed:,} of {pages:,} pages.")
    return sentences
