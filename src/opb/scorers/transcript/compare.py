"""Compare a page's output with its answer key, `transcripts/<page_id>.txt`, or with its expected lines."""

import html
from collections import Counter
from collections.abc import Sequence
from typing import Any

import regex
from rapidfuzz.distance import Levenshtein

from opb.document.fold import normal_characters
from opb.document.text import text_of
from opb.scorers.contract import Case

# A character of a script written without spaces, a number with its sign and separators, or a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?=[{_UNSPACED}])\X|(?:(?<!\w)-(?=\d))?(?:[^\W_{_UNSPACED}]|(?<=\d)[.,](?=\d))+")
_NO_OUTPUT = {"score": 0.0, "cer": 1.0, "wer": 1.0, "order_free": 0.0}  # even on a blank page


def score_page(case: Case) -> dict[str, Any] | None:
    output = case.outputs.get("html")
    if (transcript := case.dataset.transcript(case.row)) is not None:
        return (
            _compare(_key_words(transcript), _words(text_of(output))) if isinstance(output, str) else dict(_NO_OUTPUT)
        )
    if lines := [words for line in case.dataset.expected_lines(case.row) or [] if (words := _key_words(line))]:
        text = f" {' '.join(_words(text_of(output)))} " if isinstance(output, str) else ""
        found = sum(f" {' '.join(line)} " in text for line in lines) / len(lines)
        return {"score": found, "lines_found": found}
    return None


def _compare(key: list[str], read: list[str]) -> dict[str, float]:
    """Error rates pass 1 when the output adds more than the key holds. `order_free` is the F1 of the words."""
    cer = _error_rate(" ".join(key), " ".join(read))
    shared = (Counter(key) & Counter(read)).total()
    return {
        "score": max(0.0, 1 - cer),
        "cer": cer,
        "wer": _error_rate(key, read),
        "order_free": 2 * shared / (len(key) + len(read)) if key or read else 1.0,
    }


def _error_rate(key: Sequence[str], read: Sequence[str]) -> float:
    if not key:  # a blank page
        return float(bool(read))
    return Levenshtein.distance(key, read) / len(key)


def _key_words(text: str) -> list[str]:
    """Read as an output is, so that the key's LaTeX matches the same equation in an output."""
    return _words(text_of("".join(f"<p>{html.escape(line)}</p>" for line in text.split("\n"))))


def _words(text: str) -> list[str]:
    return _WORD.findall(normal_characters(text).casefold())
