"""What is known for certain about a page, whichever source tells it."""

import html
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import regex

# The scripts that are tagged, by ISO 15924 code.
SCRIPTS = "Latn Cyrl Grek Armn Geor Arab Hebr Deva Beng Gujr Guru Taml Telu Knda Mlym Thai Ethi Hang Hani Hira Kana"
_SCRIPT = regex.compile("|".join(rf"(?P<{code}>\p{{Script={code}}}{{2,}})" for code in SCRIPTS.split()))
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")


class Passage(NamedTuple):
    """Words that any right reading of the page has, side by side."""

    text: str
    tags: tuple[str, ...] = ()


@dataclass
class Evidence:
    derivation: str
    html: str  # the source as an output: every test must pass on it
    text: str
    whole: bool  # whether `text` is all that the page says
    passages: list[Passage] = field(default_factory=list)
    numbers: list[Passage] = field(default_factory=list)  # text to take numbers from, however short
    orders: list[tuple[Passage, Passage]] = field(default_factory=list)
    cells: list[dict[str, Any]] = field(default_factory=list)  # a cell's text, and its relations' texts
    equations: list[str] = field(default_factory=list)
    tags: tuple[str, ...] = ()  # that hold for the whole page

    @cached_property
    def scripts(self) -> set[str]:
        return scripts(self.text)


def scripts(text: str) -> set[str]:
    found = {str(match.lastgroup) for match in _SCRIPT.finditer(text)}
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", text):
        return found - {"Hira", "Kana", "Hani"} | {"Jpan"}
    return found


def as_html(text: str) -> str:
    paragraphs = regex.split(r"\n\s*\n", html.escape(text))
    return "".join("<p>" + paragraph.replace("\n", "<br>") + "</p>" for paragraph in paragraphs)


def letters(text: str) -> int:
    return sum(map(str.isalpha, text))
