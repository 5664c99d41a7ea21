"""What is known for certain about a page, whichever source tells it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import regex
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from opb.unit_tests.page import Box

T = TypeVar("T")
Json = dict[str, Any]

# The scripts that are tagged, by ISO 15924 code.
SCRIPTS = "Latn Cyrl Grek Armn Geor Arab Hebr Deva Beng Gujr Guru Taml Telu Knda Mlym Thai Ethi Hang Hani Hira Kana"
_SCRIPT = regex.compile("|".join(rf"(?P<{code}>\p{{Script={code}}}{{2,}})" for code in SCRIPTS.split()))
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")


class Passage(NamedTuple):
    """Words that any right reading of the page has, side by side."""

    text: str
    tags: tuple[str, ...] = ()
    place: tuple[Box, ...] = ()  # in fractions of the page as shown. Without one it is looked up in `Evidence.words`.


class Question(NamedTuple):
    """A test, without its id and derivation."""

    test_type: str
    args: Json
    tags: set[str]
    output_type: str = "html"


@dataclass
class Evidence:
    derivation: str
    html: str  # the source as an output: every test but `questions` must pass on it
    text: str
    whole: bool  # whether `text` is all that the page says
    passages: list[Passage] = field(default_factory=list)
    numbers: list[Passage] = field(default_factory=list)  # text to take numbers from, however short
    orders: list[tuple[Passage, Passage]] = field(default_factory=list)
    cells: list[Question] = field(default_factory=list)  # about the tables of `html`
    equations: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)  # that `html` cannot answer; asked as they are
    words: list[Passage] = field(default_factory=list)  # or lines, each with its place, in the order of `text`
    optional: list[str] = field(default_factory=list)  # what a right reading may leave out, such as a running head
    also: list[str] = field(default_factory=list)  # other readings of the page, whose words are no invention
    may_lack: int = 0  # letters and digits of the page that no reading may have
    tags: tuple[str, ...] = ()  # that hold for the whole page

    @cached_property
    def scripts(self) -> set[str]:
        return scripts(self.text)


def arg(passage: Passage, max_diffs: int = 0) -> Json:
    """A passage as a test's arg."""
    return {"text": passage.text, "max_diffs": max_diffs} | ({"place": passage.place} if passage.place else {})


def edits_allowed(text: str, others: Sequence[str], characters_each: int) -> int:
    """A slip in a word is no fault of a table, as long as the word cannot be taken for another cell's."""
    allowed = min(3, len(text) // characters_each) if any(map(str.isalpha, text)) else 0
    near = process.extract(text, others, scorer=Levenshtein.distance, score_cutoff=allowed, limit=2)
    return min([allowed, *(int(distance) - 1 for _, distance, _ in near if distance)])


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, evenly spaced from the top of the page to the bottom."""
    return items if len(items) <= most else [items[(2 * i + 1) * len(items) // (2 * most)] for i in range(most)]


def scripts(text: str) -> set[str]:
    found = {str(match.lastgroup) for match in _SCRIPT.finditer(text)}
    if _KANA.search(text):
        return found - {"Hira", "Kana", "Hani"} | {"Jpan"}
    return found


def as_html(text: str) -> str:
    paragraphs = regex.split(r"\n\s*\n", html.escape(text))
    return "".join("<p>" + paragraph.replace("\n", "<br>") + "</p>" for paragraph in paragraphs)


def letters(text: str) -> int:
    return sum(map(str.isalpha, text))
