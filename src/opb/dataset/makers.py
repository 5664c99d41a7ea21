"""Which systems helped to make a test. Its `derivation` says so, and thus every verdict and summary does too.

`ocr:rapidocr/tesseract` is a test on which those two engines agree. `teacher:gemini` is from that system's output, and
`teacher:gemini/tesseract` was also confirmed by that engine.
"""

import re
from collections.abc import Iterable

OCR, TEACHER = "ocr", "teacher"
# The systems that share an OCR engine's models, and so its mistakes.
RELATIVES = {
    "rapidocr": r"rapid.?ocr|paddle|pp.?(ocr|structure)|docling",
    "tesseract": r"tesseract|liteparse.ocr|ocrmypdf",
}


def derivation(kind: str, *makers: str) -> str:
    return f"{kind}:{'/'.join(makers)}"


def is_relative(system: str, engine: str) -> bool:
    return engine in RELATIVES and bool(re.search(RELATIVES[engine], system, re.IGNORECASE))


def is_teacher(system: str, derivations: Iterable[str]) -> bool:
    return any(f"{name}/".startswith(derivation(TEACHER, system, "")) for name in derivations)


def made_tests(system: str, derivations: Iterable[str]) -> bool:
    """Whether the system, or an OCR engine inside it, helped to make tests of any of these derivations."""
    for name in derivations:
        kind, _, makers = name.partition(":")
        engines = makers.split("/") if kind in (OCR, TEACHER) else []
        if is_teacher(system, [name]) or any(is_relative(system, engine) for engine in engines):
            return True
    return False
