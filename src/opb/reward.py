"""A page's tests as a reward for reinforcement learning, in the form that TRL's trainers call."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from opb.document.fold import Fold
from opb.document.html import Unreadable
from opb.errors import OpbError
from opb.unit_tests.checks.guards import PageNearEmpty
from opb.unit_tests.checks.text import Absent, Order
from opb.unit_tests.gold import Test, check_tests, parse_tests, read_tests
from opb.unit_tests.page import read_gold
from opb.unit_tests.score import ReadPage, read_pages
from opb.unit_tests.text import Text

PREPARED_PAGES = 4_096
BATCH = 64  # completions whose math is rendered together
PARAGRAPH = 80  # characters; a shorter block may well stand twice on a page
HALVING_REPEATS = 2_000  # characters of repeated paragraphs that halve a reward
USUAL_SURPLUS = 0.2  # the share of an honest reading's words that a transcript may lack
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]++")

Completion = str | Sequence[Mapping[str, Any]]
Gold = str | Path | Mapping[str, Any] | Sequence[Mapping[str, Any]] | Sequence[Test]


class _Prepared(NamedTuple):
    asking: list[Test]  # an empty output fails these
    forbidding: list[Test]
    reversed_orders: dict[str, Test]
    is_blank: bool
    fold: Fold  # of a test, so that the page is folded no more often than the tests need


def unit_test_reward(
    completions: Sequence[Completion], tests: Sequence[Gold], transcript: Sequence[str | None] | None = None, **_: Any
) -> list[float]:
    """A reward from 0 to 1 for each completion. docs/reward.md has the rules.

    `tests` has each completion's gold: a gold file's path, its JSON as text or as data, or what `read_tests` gives.
    `transcript` may have each page's text. Faulty gold raises `OpbError`; no completion raises anything.
    """
    transcripts = [None] * len(completions) if transcript is None else transcript
    if not len(completions) == len(tests) == len(transcripts):
        raise OpbError(
            f"each of the {len(completions)} completions needs its own `tests`, and its own `transcript` if any has one"
        )
    prepared = [_prepared(_hashable(gold)) for gold in tests]
    rewards = []
    for start in range(0, len(completions), BATCH):
        batch = range(start, min(start + BATCH, len(completions)))
        pages = [({"markdown": _text(completions[at])}, prepared[at].asking + prepared[at].forbidding) for at in batch]
        rewards += [
            _reward(page, prepared[at], transcripts[at]) for at, page in zip(batch, read_pages(pages), strict=True)
        ]
    return rewards


def _reward(page: ReadPage, gold: _Prepared, transcript: str | None) -> float:
    def passes(test: Test) -> bool:
        opposite = gold.reversed_orders.get(test.id)  # a text that stands in both orders was written twice
        return page.failure(test) is None and not (opposite and page.failure(opposite) is None)

    try:
        read = page.text_page()
        text = read.text(gold.fold)
    except Unreadable:
        return 0.0
    if read.document.looped or not (gold.asking or gold.forbidding):
        return 0.0
    recall, unpadded = _against(transcript, text) if transcript else (0.0, _without_repeats(text))
    asked = sum(map(passes, gold.asking))
    effort = asked / len(gold.asking) if gold.asking else 1.0 if gold.is_blank else recall
    forbidden = sum(map(passes, gold.forbidding)) if effort else 0
    return unpadded * (asked + effort * forbidden) / (len(gold.asking) + len(gold.forbidding))


def _against(transcript: str, text: Text) -> tuple[float, float]:
    """The share of the page's words that a text has, and what is left of its reward for having others."""
    words, on_the_page = Counter(WORD.findall(text.key.lower())), _words_of(transcript)
    shared = (words & on_the_page).total()
    precision = shared / words.total() if words else 1.0
    return shared / max(on_the_page.total(), 1), min(precision / (1 - USUAL_SURPLUS), 1.0)


def _without_repeats(text: Text) -> float:
    """This counts characters and not their share, which more padding would lower."""
    paragraphs = Counter(block for block in text.chars.split("\n") if len(block) >= PARAGRAPH)
    return 1 / (1 + sum(len(block) * (count - 1) for block, count in paragraphs.items()) / HALVING_REPEATS)


@lru_cache(maxsize=256)
def _words_of(transcript: str) -> Counter[str]:
    return Counter(WORD.findall(read_gold(transcript, Fold()).key))


def _text(completion: Any) -> str:
    """A text, or the last message of a conversation, whose content may come in parts."""
    if isinstance(completion, str):
        return completion
    if isinstance(completion, Mapping):
        content = completion.get("content", completion.get("text"))
        return "".join(map(_text, content)) if isinstance(content, list) else _text(content)
    return _text(completion[-1]) if isinstance(completion, Sequence) and completion else ""


def _hashable(gold: Gold) -> str | Path | tuple[Test, ...] | bytes:
    if isinstance(gold, str | Path):
        return gold
    return msgspec.json.encode(gold) if not gold or not isinstance(next(iter(gold)), Test) else _Parsed(gold)  # type: ignore[arg-type]


class _Parsed(tuple[Test, ...]):
    """Tests as a key, by their identity: some hold a dict, which has no hash."""

    def __hash__(self) -> int:
        return hash(tuple(map(id, self)))


@lru_cache(maxsize=PREPARED_PAGES)
def _prepared(gold: str | Path | tuple[Test, ...] | bytes) -> _Prepared:
    written = [test for test in _tests_in(gold) if test.output_type != "blocks"]
    if problems := check_tests(written):
        raise OpbError(problems[0])
    tests = list(map(_on_the_whole_page, written))
    empty = ReadPage({"markdown": ""}, tests)
    if_empty = [empty.failure(test) is None for test in tests]
    return _Prepared(
        asking=[test for test, passes in zip(tests, if_empty, strict=True) if not passes],
        forbidding=[test for test, passes in zip(tests, if_empty, strict=True) if passes],
        reversed_orders={
            test.id: _with_check(test, before=test.check.after, after=test.check.before)
            for test in tests
            if isinstance(test.check, Order) and test.check.before != test.check.after
        },
        fold=tests[0].check.fold if tests else Fold(),
        is_blank=any(test.blank or isinstance(test.check, PageNearEmpty) for test in tests),
    )


def _on_the_whole_page(test: Test) -> Test:
    """Padding would push a footer out of the last characters, where its test looks for it."""
    return _with_check(test, first_n=None, last_n=None) if isinstance(test.check, Absent) else test


def _with_check(test: Test, **changes: Any) -> Test:
    return msgspec.structs.replace(test, check=msgspec.structs.replace(test.check, **changes))


def _tests_in(gold: str | Path | tuple[Test, ...] | bytes) -> Sequence[Test]:
    if isinstance(gold, tuple):
        return gold
    if isinstance(gold, Path) or (isinstance(gold, str) and not gold.lstrip().startswith(("{", "["))):
        return read_tests(gold)
    try:
        written = _without_nulls(msgspec.json.decode(gold))
    except msgspec.DecodeError as error:
        raise OpbError(f"`tests` holds no gold file's JSON: {error}") from error
    return parse_tests("of this completion", {"tests": written} if isinstance(written, list) else written)


def _without_nulls(value: Any) -> Any:
    """A Hugging Face dataset gives each test the keys of all the others, as None."""
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
