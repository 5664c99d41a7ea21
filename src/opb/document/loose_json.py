"""JSON as models write it: among remarks, cut off, slightly broken, or with LaTeX's backslashes left single."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

MAX_REPAIRS = 500  # objects of one text
MAX_REPAIRED = 20_000  # characters of one object; repairing takes time by the square of some texts' length

OBJECT_START = re.compile(r"""\{\s*+(["'])\w++\1\s*+:""")
# Only the array's punctuation, or the stub of the next object, may follow an object that is whole.
OBJECT_END = re.compile(
    r"""(?:["'\]]|["']: ?\w++)\s*+,?\s*+\}(?=[\s,\[\]}]*+(?:\{\s*+"?\w*+"?\s*+|```.*|(?<=\n).*)?\Z)""", re.DOTALL
)
# An array with nothing to read: it is empty, or it ends before its first object does.
NOTHING = re.compile(r"\s*+\[[\s\[]*+(?:[\s\]]*+|\{(?!.*\}\s*+\]).*)", re.DOTALL)
STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)

# The commands that JSON would read as a control character and some letters.
_COMMAND = r"""
      b(?:a(?:r|ck)|e(?:ta|gin|cause|tween)|f\b|i(?:g|nom)|m\b|m(?:od|atrix)|o(?:ld|t\b|x|wtie)|ullet|reve|lack|ra)
    | f(?:rac|orall|lat\b|box|rown|ootnote)
    | r(?:ho|ight|angle|ceil|floor|[vV]ert|brace|brack|m\b|times|estriction|ule\{|ef\{)
    | t(?:au|an|heta|herefore|imes|ilde|ext|frac|binom|riang|o(?:p|)(?![a-z])|ag\b|iny|t\b|woheadr)
    | n(?:abla|eq|[lg]eq|mid|otin|otag|onumber|olimits|ewline|exists|subset|parallel|sim|atural|earrow|rightarrow)"""
# These are also a line break and a short word.
_SHORT_COMMAND = r"n(?:u|e|i|ot|eg)(?![a-zA-Z.']|-[a-z])"
BACKSLASH = re.compile(rf"""\\(?:(?!{_COMMAND})(?:({_SHORT_COMMAND})|(["\\/bfnrt]|u[0-9a-fA-F]{{4}}|\Z)))?""", re.X)
SINGLE_BACKSLASH = re.compile(rf"""\\(?<!\\\\)(?:\\\\)*+(?:{_COMMAND}|{_SHORT_COMMAND}|[^"\\/bfnrt])""", re.X)
SIGN_OF_MATH = re.compile(r"""[$^_={]|\\[^"nrt]|[ "(]\\n""")


class Object(NamedTuple):
    fields: dict[str, Any]
    start: int
    source: str
    whole: bool


def objects(text: str) -> Iterator[Object]:
    """The objects in a text that hold no other, such as those of an array of blocks."""
    found = list(OBJECT_START.finditer(text))
    starts = [start.start() for start in found if start[1] == found[0][1]]
    repairs = 0
    for start, end in pairwise([*starts, len(text)]):
        source = text[start:end]
        mended = STRING.sub(_with_latex_escaped, source) if SINGLE_BACKSLASH.search(source) else source
        fields = first_value(mended)
        whole = fields is not None
        repairs += not whole
        if not whole and repairs > MAX_REPAIRS:
            continue
        if not whole and (closed := OBJECT_END.search(mended)):
            fields, whole = _repaired(mended[: closed.end()]), True
        elif not whole:
            cut = re.sub(r"(?<!\\)((?:\\\\)*+)\\(?:u\w{0,3})?\Z", r"\1", mended)  # it may end inside an escape
            fields = first_value(cut + '"}') or _repaired(cut)
        if isinstance(fields, dict):
            yield Object(fields, start, source, whole)


def first_value(text: str) -> Any:
    """The JSON value that the text begins with, or None. Half of a surrogate pair, which no file can hold, is `?`."""
    with suppress(ValueError, RecursionError):
        value = json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
        return _encodable(value) if re.search(r"\\u[dD]", text) else value
    return None


def _repaired(source: str) -> Any:
    import json_repair

    with suppress(ValueError, RecursionError):
        return _encodable(json_repair.loads(source[:MAX_REPAIRED], skip_json_loads=True, stream_stable=True))
    return None


def _encodable(value: Any) -> Any:
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _with_latex_escaped(string: re.Match[str]) -> str:
    """Double each backslash that begins a command. `\\nu` is one in math whose other commands are not doubled."""
    short_ones_too = SIGN_OF_MATH.search(string[0]) and not re.search(r"(?<!\\)\\\\[a-zA-Z(\[]", string[0])
    return BACKSLASH.sub(
        lambda found: found[0] if found[2] is not None or (found[1] and not short_ones_too) else "\\" + found[0],
        string[0],
    )
