"""`<scorer>/summary.json`: what one scorer made of one system's outputs."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

UNIT_TESTS = "unit_tests"


class Share(TypedDict):
    """A score on some tests."""

    score: float | None  # None: the system can take none of them
    tests: int
    passed: float  # a whole number, unless the scorer gives part credit
    unsupported: int
    documents: int


class Summary(TypedDict):
    """A scorer may add keys of its own."""

    format: int
    scorer: str  # its name, or the `module.function` of a user's
    options: dict[str, Any]
    follows: str | None  # the release of an official scorer whose rules it follows
    box_scale: str | None  # as `opb grade --box-scale` gave it
    ranks: bool  # whether this is the score that the dataset is ranked by
    ranked_families: list[str]
    run: str
    system: str
    about: dict[str, Any]
    dataset: dict[str, Any]
    rows: int  # the pages of the run
    pages: int  # those of them that have a score
    page_set: str  # the hash of the pages' ids
    benchmark_version: str
    scorer_version: str
    signature: str
    inputs: str  # the hash of all that went into these grades

    complete: bool
    failed: dict[str, int]
    errors: dict[str, int]
    refusals: int
    coverage: float  # the share of pages that did not fail
    empty: int  # the pages that did not fail, and have no text
    cost_usd: float | None
    usd_per_1000_pages: float | None
    cost_estimated: bool
    latency: float | None
    maybe_billed_usd: float  # the most that calls whose reply was lost may have added to `cost_usd`
    cpu_seconds: float | None  # a page, for a local parser
    peak_memory_mb: int | None
    models: list[str]
    notes: dict[str, int]

    score: float | None
    parts: dict[str, float]  # the mean of each other number that pages were given
    # From a scorer that gives verdicts:
    headline: NotRequired[float | None]
    text_tables: NotRequired[float | None]
    families: NotRequired[dict[str, Share]]
    groups: NotRequired[dict[str, Share]]


def upgraded(stored: dict[str, Any]) -> Any:
    """A summary of release 0.1.0, with the keys that it lacks. Only the unit tests' summary described the run."""
    if "ranks" in stored:
        return stored
    added = {"ranks": False, "ranked_families": [], "options": {}, "follows": None, "box_scale": None, "empty": 0}
    added |= {"maybe_billed_usd": 0, "cpu_seconds": None, "peak_memory_mb": None}
    if stored["scorer"] == UNIT_TESTS:
        added |= {"ranks": True, "ranked_families": ["text", "tables", "layout"], "parts": {}}
        stored = stored | {"page_set": stored["pages"], "pages": stored["rows"]}
    return added | stored


def ranking(summaries: Mapping[str, Summary]) -> Summary | None:
    """The summary that ranks the run, if it has been graded by that scorer."""
    return next((summary for summary in summaries.values() if summary["ranks"]), None)
