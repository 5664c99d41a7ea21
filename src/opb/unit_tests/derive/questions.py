"""Turn evidence into tests, and keep those that pass on the evidence itself."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from opb.errors import OpbError
from opb.unit_tests.derive.evidence import UNSPACED, Evidence, Json, Passage, Question, arg, letters, scripts, spread
from opb.unit_tests.derive.places import WHOLE_PAGE, Finder, in_line
from opb.unit_tests.gold import Test, check_tests, parse_tests
from opb.unit_tests.score import score
from opb.util.hashing import digest

# The most tests of each kind from one source. Pages with less text get fewer.
PASSAGES, NUMBERS, ORDERS, REPEATS, EQUATIONS = 16, 4, 4, 2, 10
INVENTED_RUN = 40  # letters and digits in a row, as the test has it by default
MAX_WORDS, MAX_UNSPACED = 10, 20  # the longest excerpt, in words or in characters of a script without spaces

# A number standing alone. One next to another could be a group of thousands, and one after a dash could be signed.
_NUMBER = regex.compile(r"(?<=(?:^|[^\d\-–−+] )[($€£]?)\d+(?:[.,]\d+)*%?(?=[).,;:]*(?:$| [^\d%]))")
_UNSPACED_RUN = regex.compile(rf"(?:{UNSPACED.pattern}\p{{M}}*|[ー、，]){{6,{MAX_UNSPACED}}}")
_MARKER_OR_LEADER = regex.compile(r"^(\P{L}+ |\w[.)] )+|[\s.,;:]+$")
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")


def derive(page_id: str, sources: Sequence[Evidence]) -> list[Json]:
    """A page's tests. Those about the page as a whole come from one source: the first that holds all of it."""
    fullest = next((source for source in sources if source.whole), None)
    finder = Finder(next((source.words for source in sources if source.words), []))
    optional = " ".join(text for source in sources for text in source.optional).lower()
    tests: dict[str, Json] = {}
    for source in sources:
        asked = [*_text(source), *_structure(source), *(_whole_page(source, optional) if source is fullest else ())]
        written, parsed = _valid(page_id, source, asked)
        verdicts = score({"html": source.html}, parsed)
        passing = [test for test, verdict in zip(written, verdicts, strict=True) if verdict.result == "pass"]
        for test in passing + _valid(page_id, source, source.questions)[0]:
            tests.setdefault(digest(test["test_type"], _placeless(test["args"])), test)
    return [_placed(test, finder) if finder.key else test for test in tests.values()]


def fingerprint(page_id: str, test: Json) -> str:
    """The id of a derived test. It sums up all but its places, so an edited test no longer matches its own id."""
    return f"{page_id}_{digest(_placeless({key: value for key, value in test.items() if key != 'id'}))[:10]}"


def _placeless(value: object) -> object:
    if isinstance(value, dict):
        return {key: _placeless(inner) for key, inner in value.items() if key != "place"}
    return [*map(_placeless, value)] if isinstance(value, list) else value


def _placed(test: Json, finder: Finder) -> Json:
    """Give a place to each text that has none."""
    args = test["args"]
    if test["test_type"] in ("no_excess_repeats", "no_invented_text"):
        args["content"]["place"] = [WHOLE_PAGE]
        return test
    listed = (one for value in args.values() for one in (value if isinstance(value, list) else [value]))
    unplaced = [one for one in listed if isinstance(one, dict) and "place" not in one and {"text", "number"} & {*one}]
    found = [(one, finder.copies(one.get("text") or one["number"], inside_words=True)) for one in unplaced]
    found = [(one, copies) for one, copies in found if copies]
    if test["test_type"] == "table_cell" and found:
        chosen = in_line([copies for _, copies in found])
    else:
        count = args.get("count", {}).get("value", 1)
        chosen = [tuple(box for copy in copies[:count] for box in copy) for _, copies in found]
    for (one, _), place in zip(found, chosen, strict=True):
        one["place"] = place
    return test


def _written(page_id: str, source: Evidence, question: Question) -> Json:
    tags = question.tags
    if "Hani" in tags and "Jpan" in source.scripts:  # a Japanese phrase that happens to have no kana
        tags = tags - {"Hani"} | {"Jpan"}
    test = {
        "test_type": question.test_type,
        "output_type": question.output_type,
        "derivation": source.derivation,
        "tags": sorted({*tags, *source.tags}),
        "args": question.args,
        "settings": {},
    }
    return {"id": fingerprint(page_id, test), **test}


def _valid(page_id: str, source: Evidence, questions: Sequence[Question]) -> tuple[list[Json], list[Test]]:
    """The questions that make fair tests, as they are written and as they are scored."""
    written, tests = [], []
    for question in questions:
        candidate = _written(page_id, source, question)
        try:
            test = parse_tests(page_id, {"tests": [candidate]})
        except OpbError:  # one that would pass on anything, such as a cell that holds only a rule
            continue
        if not check_tests(test):
            written.append(candidate)
            tests += test
    return written, tests


def _text(source: Evidence) -> Iterator[Question]:
    passages = [excerpt for passage in source.passages for excerpt in _excerpts(passage)]
    for passage in spread(list(dict.fromkeys(passages)), PASSAGES):
        yield Question("present", {"content": _forgiving(passage)}, _tags(passage))

    found = {number: passage for passage in source.numbers for number in _NUMBER.findall(passage.text)}
    # Short or round numbers turn up by chance, and on the axes of charts.
    telling = [number for number in found if len(regex.sub(r"\D", "", number).strip("0")) >= 3]
    for number in spread(telling, NUMBERS):
        yield Question("present", {"content": {"number": number}}, _tags(found[number]))

    flat = " ".join(source.text.split())
    pairs = [(*_excerpts(before)[-1:], *_excerpts(after)[:1]) for before, after in source.orders]
    pairs = [pair for pair in pairs if len(pair) == 2 and all(flat.count(side.text) == 1 for side in pair)]
    for before, after in spread(pairs, ORDERS):
        yield Question(
            "order", {"before": _forgiving(before), "after": _forgiving(after)}, _tags(before) | _tags(after)
        )


def _structure(source: Evidence) -> Iterator[Question]:
    yield from source.cells
    for latex in spread(list(dict.fromkeys(source.equations)), EQUATIONS):
        yield Question("present", {"content": {"latex": latex}}, {"math"})


def _whole_page(source: Evidence, optional: str) -> Iterator[Question]:
    counts, *others = (Counter(regex.findall(r"\p{L}{6,}", text.lower())) for text in (source.text, *source.also))
    repeated = [word for word, count in counts.items() if 2 <= count <= 6 and not UNSPACED.search(word)]
    # A parser may write a merged cell out once a column, which changes the count and is no fault.
    uncounted = optional + " ".join(passage.text for passage in source.passages if "table" in passage.tags).lower()
    repeated = [word for word in repeated if word not in uncounted and all(one[word] <= counts[word] for one in others)]
    for word in spread([] if source.may_lack else repeated, REPEATS):
        yield Question("repeat", {"content": arg(Passage(word)), "count": {"value": counts[word]}}, scripts(word))
    if letters(source.text) >= 100:
        content, *extra = ({"text": " ".join(text.split())} for text in (source.text, *source.also))
        needs_text = {"needs_text": {"value": True}}  # or an empty output would pass
        yield Question("no_excess_repeats", {"content": dict(content), **needs_text}, source.scripts)
        if not source.equations:
            run = {"run": {"value": INVENTED_RUN + source.may_lack}} if source.may_lack else {}
            yield Question(
                "no_invented_text", {"content": content, "extra": extra, **run, **needs_text}, source.scripts
            )


def _excerpts(passage: Passage) -> list[Passage]:
    """A passage in pieces of about a line, without those too short or too numeric to be told from other text."""
    if len(passage.text) < 6:
        return []
    words = passage.text.split()
    if len(UNSPACED.findall(passage.text)) > len(passage.text) / 2:
        runs = _UNSPACED_RUN.findall(passage.text)
        return [Passage(run, passage.tags) for run in runs]
    pieces = [" ".join(words[start : start + MAX_WORDS]) for start in range(0, len(words), MAX_WORDS)]
    pieces = [_MARKER_OR_LEADER.sub("", piece) for piece in pieces]
    return [Passage(piece, passage.tags) for piece in pieces if _wordy(piece)]


def _wordy(text: str) -> bool:
    in_words = sum(map(len, _WORD.findall(text)))
    return " " in text and 12 <= len(text) <= 200 and in_words > 0.6 * len(text)


def _forgiving(passage: Passage) -> Json:
    return arg(passage, max_diffs=min(2, len(passage.text) // 25))


def _tags(passage: Passage) -> set[str]:
    return {*passage.tags, *scripts(passage.text)}
