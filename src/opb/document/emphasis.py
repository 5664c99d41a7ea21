"""Which asterisks are bold or italic, and which are printed.

CommonMark's rules leave `**注意：**请` and `**Note: **keep` unclosed, and take the signs out of `3*4*5` and `0.41**`.
"""

import re

MAX_STARS = 100_000
TAGS = {1: ("<em>", "</em>"), 2: ("<strong>", "</strong>"), 3: ("<em><strong>", "</strong></em>")}
STARS = re.compile(r"\*(?<!\\\*)\**+")
# Emphasis ends with its paragraph, list item or cell.
BORDER = re.compile(r"\n[ \t]*+(?:\n|[-*+] |\d++[.)] |#)|</?(?:t[dhr]|p|li|div|h[1-6])\b")
RULE = re.compile(r"(?:\*[ \t]*+){3,}+$", re.MULTILINE)
CLOSING_PUNCTUATION = ",.;:!?)]%，。、；：）"
STRUCK = re.compile(r"~~(?<![~\\]~~)(?![~\s])((?:[^~\n<]++|~(?!~)|<(?!/t)|\n(?!\n))++)~~(?!~)")
LOWERED = re.compile(r"~(?<=[a-zA-Z)]~)(\d{1,2}|[a-z]{1,4})~(?!~)")  # as in H~2~O
# PyMuPDF4LLM sets the signs inside a number in italics. Two underscores are bold, but for a name such as `__init__`.
UNDERSCORED = re.compile(
    r"_(?<![_\\]_)(?:(?P<italic>[^\w\s<>\\]{1,3}(?=_ ?\d)|(?<!\w_)\d++)_"
    r"|_(?P<name>[a-z]++)__|(?<![a-zA-Z\d]_)_(?P<bold>[^\s_][^\n_<]*+(?<!\s))__)(?!_)"
)


def with_emphasis_as_tags(text: str) -> str:
    """Markdown with its emphasis as HTML. Each other asterisk is escaped, unless it is a bullet or a rule."""
    if "~" in text:
        text = LOWERED.sub(r"<sub>\1</sub>", STRUCK.sub(r"<s>\1</s>", text))
    if "_" in text:
        text = UNDERSCORED.sub(_underscored, text)
    if "*" not in text:
        return text
    if text.count("*") > MAX_STARS:
        return text.replace("*", "\\*")
    pieces: list[str] = []
    unclosed: list[_Run] = []
    runs: list[_Run] = []
    done = 0
    for found in STARS.finditer(text):
        start, end = found.span()
        if start < done:
            continue
        if unclosed and BORDER.search(text, done, end + 1):
            unclosed.clear()
        if _opens_line(text, start) and (rule := RULE.match(text, start)):
            pieces.append(text[done : rule.end()])
            done = rule.end()
            continue
        pieces.append(text[done:start])
        done = end
        if end - start == 1 and text[end : end + 1] in (" ", "\t") and _opens_line(text, start):
            pieces.append("*")
            continue
        run = _Run(text, start, end, len(pieces))
        runs.append(run)
        pieces.append("")
        run.close(unclosed)
        if run.may_open():
            unclosed.append(run)
    for run in runs:
        pieces[run.piece] = run.closing + "\\*" * run.left + run.opening
    return "".join(pieces) + text[done:]


def _underscored(found: re.Match[str]) -> str:
    if found["name"]:
        return found[0].replace("_", "\\_")
    return f"<em>{found['italic']}</em>" if found["italic"] else f"<strong>{found['bold']}</strong>"


def _opens_line(text: str, at: int) -> bool:
    return not text[max(at - 24, 0) : at].rpartition("\n")[2].strip(" \t>")


def _is_plain(character: str) -> bool:
    return character.isascii() and character.isalnum()


class _Run:
    """Asterisks in a row. `left` of them are not yet markup."""

    def __init__(self, text: str, start: int, end: int, piece: int) -> None:
        self.text, self.start, self.end, self.piece = text, start, end, piece
        self.before, self.after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        if self.before == ">" and BORDER.match(text, text.rfind("<", max(start - 80, 0), start)):
            self.before = " "
        if BORDER.match(text, end):
            self.after = " "
        self.left = end - start
        self.opening = self.closing = ""

    def may_open(self) -> bool:
        if not 0 < self.left <= 3:
            return False
        if self.after.isspace():  # as in `** Note:**`
            return self.left == 2 and self.before.isspace()
        if self.before.isspace() or self.closing:
            return True
        is_sign = (self.before.isdigit() and not self.after.isalpha()) or (
            _is_plain(self.before) and self.after.isdigit() and self.left > 1
        )
        return not is_sign and self.after not in CLOSING_PUNCTUATION.replace(":", "")

    def close(self, unclosed: list["_Run"]) -> None:
        while self.left and (depth := self._opener(unclosed)):
            opener = unclosed[-depth]
            size = min(opener.left, self.left)
            opener.opening = TAGS[size][0] + opener.opening
            self.closing += TAGS[size][1]
            opener.left -= size
            self.left -= size
            del unclosed[len(unclosed) - depth + bool(opener.left) :]

    def _opener(self, unclosed: list["_Run"]) -> int:
        """How far from the top the run lies that this one closes, or 0. One of the same length comes first."""
        near = unclosed[:-4:-1]
        for depth, opener in enumerate(near, 1):
            if opener.left == self.left and self._closes(opener):
                return depth
        if not near or self.before.isspace() or near[0].after.isspace():
            return 0
        # Unequal runs are nested styles, or stars of significance: `*p<.05;**p<.01` against `**0.31***`.
        two_bold_words = near[0].left == 2 and self.left == 4
        return int(two_bold_words or (not self.after.isalnum() and (self.left > near[0].left or near[0].left == 3)))

    def _closes(self, opener: "_Run") -> bool:
        if self.before.isspace():  # as in `**Note: **keep`
            if self.left != 2 or self.text.startswith(("p<", "p <", "P<", "P <"), self.end):
                return False
            return not opener.after.isspace() or (_opens_line(self.text, opener.start) and self.after.isspace())
        is_glued = (opener.before.isalnum() or opener.before == ")") and (self.after.isalnum() or self.after == "(")
        if self.left == 2 and is_glued and all(map(_is_plain, opener.before + opener.after + self.before + self.after)):
            return " " not in self.text[opener.end : self.start]  # else it is letters hidden in two words
        if self.left == 1 and is_glued:  # a product, as in 5cm*3cm*2cm
            between = self.text[opener.end : self.start]
            return len(between) > 1 and between.isalpha() and not _is_plain(opener.before)
        return True
