"""Versions are computed, never typed: from the pages, the tests and the code that decides verdicts."""

from collections.abc import Mapping
from functools import cache

from opb.grading.grades import GradedPage
from opb.scorers.contract import VERSION_LENGTH, Scorer
from opb.util.code import code_digest, source_files
from opb.util.hashing import digest

# This code shapes what a grading writes, or turns a gold file into tests. A change to it grades pages again, and
# changes the benchmark version only if the tests then come out differently.
GRADING_CODE = ("grading", "dataset", "scorers/contract.py")


def benchmark_version(scorer: Scorer, pages: Mapping[str, GradedPage]) -> str:
    questions = sorted((page_id, page.question) for page_id, page in pages.items())
    return digest(scorer.version, scorer.options, questions)[:VERSION_LENGTH]


def rules_of(scorer: Scorer) -> str:
    """The hash of the code and the options that a scorer's grades hold for."""
    return digest(scorer.target, scorer.version, scorer.options, _plumbing(scorer.wording))


@cache
def _plumbing(wording: tuple[str, ...]) -> str:
    return code_digest(source_files([*GRADING_CODE, *wording]))
