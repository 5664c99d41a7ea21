"""What every grammar's reader gives."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Part:
    content: str
    span: tuple[int, int] = (0, 0)  # of the content, in the reply
    label: str | None = None  # the model's own; None for text outside any block
    box: Any = None  # as the model wrote it
    level: int | None = None  # of a heading
    joins: bool = False  # it continues the part before
    open: bool = False  # nothing marks its end, so a cut reply may have lost some of it
