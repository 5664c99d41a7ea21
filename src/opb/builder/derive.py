"""Turn evidence into tests, and keep those that pass on the evidence itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import regex

from opb.builder.evidence import UNSPACED, Evidence, Passage, letters, scripts
from opb.errors import OpbError
from opb.unit_tests.gold import check_tests, parse_tests
from opb.unit_tests.score import score
from opb.util.hashing import digest

T = TypeVar("T")
Json = dict[str, Any]
Question = tuple[str, Json, set[str]]  # type, args, tags

# The most tests of each kind from one source. Pages with less text get fewer.
PASSAGES, NUMBERS, ORDERS, REPEATS, CELLS, EQUATIONS = 16, 4, 4, 2, 12, 10
MAX_WORDS, MAX_UNSPACED = 10, 20  # the longest excerpt, in words or in characters of a script without spaces

# A number standing alone. One next to another could be a group of thousands, and one after a dash could be signed.
_NUMBER = regex.compile(r"(?<=(?:^|[^\d\-–−+] )[($€£]?)\d+(?:[.,]\d+)*%?(?=[).,;:]*(?:$| [^\d%]))")


def derive(page_id: str, sources: Sequence[Evidence]) -> list[Json]:
    """A page's tests. Those about the page as a whole come from one source: the first that holds all of it."""
    fullest = next((source for source in sources if source.whole), None)
    tests: dict[str, Json] = {}
    for source in sources:
        questions = [*_text(source), *_structure(source), *(_whole_page(source) if source is fullest else ())]
        for test in _passing(page_id, [_written(page_id, source, *question) for question in questions], source):
            tests.setdefault(digest(test["test_type"], test["args"]), test)
    return list(tests.values())


def fingerprint(page_id: str, test: Json) -> str:
    """The id of a derived test. It sums up all the rest, so an edited test no longer matches its own id."""
    return f"{page_id}_{digest({key: value for key, value in test.items() if key != 'id'})[:10]}"


def _written(page_id: str, source: Evidence, test_type: str, args: Json, tags: set[str]) -> Json:
    if "Hani" in tags and "Jpan" in source.scripts:  # a Japanese phrase that happens to have no kana
        tags = tags - {"Hani"} | {"Jpan"}
    test = {
        "test_type": test_type,
        "output_type": "html",
        "derivation": source.derivation,
        "tags": sorted({*tags, *source.tags}),
        "args": args,
        "settings": {},
    }
    return {"id": fingerprint(page_id, test), **test}


def _passing(page_id: str, candidates: list[Json], source: Evidence) -> list[Json]:
    written, tests = [], []
    for candidate in candidates:
        try:
            test = parse_tests(page_id, {"tests": [candidate]})
        except OpbError:  # one that would pass on anything, such as a cell that holds only a rule
            continue
        if not check_tests(test):
            written.append(candidate)
            tests += test
    verdicts = score({"html": source.html}, tests)
    return [test for test, verdict in zip(written, verdicts, strict=True) if verdict.result == "pass"]


def _text(source: Evidence) -> Iterator[Question]:
    passages = [excerpt for passage in source.passages for excerpt in _excerpts(passage)]
    for passage in _spread(list(dict.fromkeys(passages)), PASSAGES):
        yield "present", {"content": _forgiving(passage)}, _tags(passage)

    found = {number: passage for passage in source.numbers for number in _NUMBER.findall(passage.text)}
    # Short or round numbers turn up by chance, and on the axes of charts.
    telling = [number for number in found if len(regex.sub(r"\D", "", number).strip("0")) >= 3]
    for number in _spread(telling, NUMBERS):
        yield "present", {"content": {"number": number}}, _tags(found[number])

    flat = " ".join(source.text.split())
    pairs = [(*_excerpts(before)[-1:], *_excerpts(after)[:1]) for before, after in source.orders]
    pairs = [pair for pair in pairs if len(pair) == 2 and all(flat.count(side.text) == 1 for side in pair)]
    for before, after in _spread(pairs, ORDERS):
        yield "order", {"before": _forgiving(before), "after": _forgiving(after)}, _tags(before) | _tags(after)


def _structure(source: Evidence) -> Iterator[Question]:
    for cell in _spread(source.cells, CELLS):
        args = {name: [*map(_exact, text)] if isinstance(text, list) else _exact(text) for name, text in cell.items()}
        yield "table_cell", args, {"table", *scripts(str(list(cell.values())))}
    for latex in _spread(list(dict.fromkeys(source.equations)), EQUATIONS):
        yield "present", {"content": {"latex": latex}}, {"math"}


def _whole_page(source: Evidence) -> Iterator[Question]:
    counts = Counter(regex.findall(r"\p{L}{6,}", source.text.lower()))
    repeated = [word for word, count in counts.items() if 2 <= count <= 6 and not UNSPACED.search(word)]
    # A parser may write a merged cell out once a column, which changes the count and is no fault.
    in_tables = str(source.cells).lower()
    for word in _spread([word for word in repeated if word not in in_tables], REPEATS):
        yield "repeat", {"content": _exact(word), "count": {"value": counts[word]}}, scripts(word)
    if letters(source.text) >= 100:
        content = {"text": " ".join(source.text.split())}
        yield "no_excess_repeats", {"content": content}, source.scripts
        if not source.equations:
            yield "no_invented_text", {"content": content, "extra": []}, source.scripts


def _excerpts(passage: Passage) -> list[Passage]:
    """A passage in pieces of about a line, without those too short or too numeric to be told from other text."""
    words = passage.text.split()
    if len(UNSPACED.findall(passage.text)) > len(passage.text) / 2:
        runs = regex.findall(rf"(?:{UNSPACED.pattern}\p{{M}}*|[ー、，]){{6,{MAX_UNSPACED}}}", passage.text)
        return [Passage(run, passage.tags) for run in runs]
    pieces = [" ".join(words[start : start + MAX_WORDS]) for start in range(0, len(words), MAX_WORDS)]
    pieces = [regex.sub(r"^(\P{L}+ |\w[.)] )+|[\s.,;:]+$", "", piece) for piece in pieces]  # list markers, leaders
    return [Passage(piece, passage.tags) for piece in pieces if _wordy(piece)]


def _wordy(text: str) -> bool:
    in_words = sum(map(len, regex.findall(r"[\p{L}\p{M}]{2,}", text)))
    return " " in text and 12 <= len(text) <= 200 and in_words > 0.6 * len(text)


def _spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, evenly spaced from the top of the page to the bottom."""
    return items if len(items) <= most else [items[(2 * i + 1) * len(items) // (2 * most)] for i in range(most)]


def _forgiving(passage: Passage) -> Json:
    return {"text": passage.text, "max_diffs": min(2, len(passage.text) // 25)}


def _exact(text: str) -> Json:
    return {"text": text, "max_diffs": 0}


def _tags(passage: Passage) -> set[str]:
    return {*passage.tags, *scripts(passage.text)}
