"""The one normal form that gold and output share: what is left of marked text when free differences are gone."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from opb.document.marks import BLOCK, BREAK, CLOSE, MARKS, OPEN, mark

# The first character of each family stands for the others.
FAMILIES = (
    "-‐‑‒–—―−﹣－־",
    "'‘’‛′ʼʻ`",
    '"“”‟″',
    ",،、٬",
    ".。।٫",
    "%٪",
    ":∶",
    ";؛",
    "?؟",
    "·・‧⋅",
    "Δ∆",
    "△▵",
    "★⋆",
    "⟨〈",
    "⟩〉",
    "→⟶➔➜➝➞➡⭢",
    "←⟵⬅⭠",
    "↑⬆⭡",
    "↓⬇⭣",
    "↔⟷",
    "⇒⟹",
    "⇐⟸",
    "⇔⟺",
    "↦⟼",
    "≤⩽≦",
    "≥⩾≧",
    "~∼〜",
    "|∣",
    "*∗",
    "/⁄",
    "☒☑⊠▣◉🗹🗷",
    "☐□◻❑❏❐⬜❒▢○◯◽▫🔲⬚",
    "■◼⬛",
    "✓✔✅",
    "✗✘✕✖❌",
    "șş",
    "ȘŞ",
    "țţ",
    "ȚŢ",
    "كک",
    "يی",
    # Radicals that PDFs give for whole characters, and that NFKC leaves.
    *map(
        "".join,
        zip(
            "民西長长见贝车门青页风飞食马骨鬼鱼鸟黄齐歯齿竜龙亀麦韦角虎斉",
            "⺠⻄⻑⻓⻅⻉⻋⻔⻘⻚⻛⻜⻝⻢⻣⻤⻥⻦⻩⻬⻭⻮⻯⻰⻲⻨⻙⻆⻁⻫",
            strict=True,
        ),
    ),
    *map("".join, zip("٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹", strict=True)),
)
STANDS_FOR = {member: family[0] for family in FAMILIES for member in family[1:]}
# In an equation these are different symbols, but a text's writer takes whichever is at hand.
ALIKE_IN_TEXT = {"∑": "Σ", "∏": "Π", "∅": "Ø", "⌀": "Ø", "⋯": "…", "∙": "•", "⋄": "◇", "‖": "∥"}
ALIKE_IN_TEXT |= {"►": "▶", "▸": "▶", "⧫": "◆", "♦": "◆"}

# Format characters, variation selectors, fillers and the Arabic stretch.
INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u0640\u115f\u1160\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff]"
)
RAISED = "⁰¹²³⁴-⁾ⁱⁿʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻ"
LOWERED = "₀-₎ₐ-ₜᵢ-ᵪⱼ"
SCRIPT = re.compile(f"[{RAISED}{LOWERED}](?:(?<=[{RAISED}])([{RAISED}]*)|[{LOWERED}]*)")
CARET = re.compile(r"\^(?<=[^\s\[^].)(?:\{([^{}\n]{1,40})\}|(-?[0-9]+|[a-zA-Z]+|\[[\d,-]+\])(?:\^(?![\w{]))?)")
# CO_2 and Ca(OH)_2, but no name such as file_2 or IMG_07.
FORMULA = re.compile(
    r"(?<![^\W\d])(?<![/.\\-])(?:(?:[A-Z(][a-z]?\)?){1,4}_(?:[1-9]\d?|0))++(?:[A-Z][a-z]?){0,3}+(?!\w|\.\w)"
)
CHECK_BOX = re.compile(r"\[ ?([xX_]?) ?\]")
THIN_SPACE = re.compile(r"[\u2009\u202f](?<=\d.)(?=\d{3}(?!\d))")  # only a thousands mark is written so
DEGREE = re.compile(
    rf"[º∘{OPEN['sup']}](?<=[\d ].)(?:(?<=[º∘])(?:(?<=\d.)|(?=[CF]\b)|(?<=º))|o(?<=\d..){CLOSE['sup']})"
)
FOOTNOTE = re.compile(
    r"\[\^(?:(\d++)|(\w{1,20}))\](?:(?<![^\n]\[\^.\])(?<![^\n]\[\^..\]):)?"
)  # Markdown's: `[^1]`, `[^a]:`
# Stand between a digit and the digits that are raised or lowered after it, since 10⁵ is not 105.
RAISES, LOWERS = "\u02c6", "\u02cd"
SCRIPT_OF_DIGIT = re.compile(f"([{OPEN['sup']}{OPEN['sub']}])(?=[{MARKS}]*+[-+]?\\d)")
DIGIT_AFTER_SCRIPT = re.compile(f"[{CLOSE['sup']}{CLOSE['sub']}](?<=\\d.)(?=\\d)")
ENDS_IN_DIGIT = re.compile(f"\\d[{MARKS}]*+( ?)[{MARKS}]*+\\Z")
STROKE = "\u0336"  # strikes out the character before it
LEADER = re.compile(r"([-._=·])(?! \1\1)(?: ?\1){3,}+")
SPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"  # as `\s`, which is slower
SPACES = re.compile(rf"([{SPACE}{MARKS}](?:[{SPACE}{MARKS}]++|(?<![ \n\r{MARKS}])))")

# Spellings that NFKC would spoil, or that take more than one character.
RESPELLINGS = {
    "\xad" + BREAK: "-" + BREAK,
    "´": "'",
    "¨": "\u0308",
    "˜": "\u0303",
    "ˆ": "\u0302",
    "¯": "ˉ",
    "\\$": "$",
    "\\%": "%",
    "˚": "°",
    "ۀ": "هٔ",
    "i\u0307": "i",  # what some software makes of İ in lower case
    **{fraction: " " + fraction for fraction in "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"},  # 1½ is not 11/2
}
RESPELT = {character for spelling in RESPELLINGS for character in spelling if not character.isascii()}
UNSETTLED = regex.compile(r"[\pM\u1100-\u11ff]")  # these may join the character before them
PLAIN = re.compile(r"(?:[a-zA-Z0-9,:;()$%]++(?:[-.] ?| |\Z))++")  # as most tests' texts are: no rule changes it
FEW = 50  # rare characters; up to this many, a `replace` for each is quicker than one pass for all
ASCII = bytes(range(128))
EAST_ASIAN = re.compile("[一-鿿ぁ-ゖァ-ヺ]+")  # letters that no rule here is about


class Fold(NamedTuple):
    """What one test changes about the normal form."""

    equiv: tuple[tuple[str, ...], ...] = ()
    distinct: tuple[str, ...] = ()
    exact_case: bool = False

    def normal(self, marked: str) -> str:
        """Marked text in normal form, with its case kept."""
        if PLAIN.fullmatch(marked) and not self.equiv:
            return marked
        if "\u2009" in marked or "\u202f" in marked:
            marked = THIN_SPACE.sub(mark("thousands", " "), marked)
        marked = self._sparing_distinct(_normal_text, marked)
        if OPEN["sup"] in marked or OPEN["sub"] in marked:
            marked = DIGIT_AFTER_SCRIPT.sub(r"\g<0> ", SCRIPT_OF_DIGIT.sub(_parted_from_its_base, marked))
        if "[" in marked:
            marked = CHECK_BOX.sub(lambda box: "☒" if box[1] in ("x", "X") else "☐", marked)
        marked = LEADER.sub(" ", marked.replace("''", '"')).replace("···", "...")
        if STROKE in marked:
            marked = re.sub(f"(?:[^{MARKS}]{STROKE})+", lambda run: mark("strike", run[0][::2]), marked)
        if not self.exact_case and ("ß" in marked or "ẞ" in marked):
            marked = self._sparing_distinct(lambda text: text.replace("ß", "ss").replace("ẞ", "SS"), marked)
        for members in self.equiv:
            first, *others = (self._sparing_distinct(_normal_text, member) for member in members)
            for other in filter(None, others):
                for spelling in [other] if self.exact_case else [other, other.lower(), other.upper()]:
                    marked = marked.replace(spelling, first)
        return single_spaces(marked)

    def caseless(self, text: str) -> str:
        """The text without its case, one character for each of its own."""
        return text if self.exact_case else self._sparing_distinct(_casefold, text)

    def _sparing_distinct(self, rewrite: Callable[[str], str], text: str) -> str:
        if not self.distinct:
            return rewrite(text)
        pieces = re.split(f"({'|'.join(map(re.escape, self.distinct))})", text)
        pieces[::2] = map(rewrite, pieces[::2])
        return "".join(pieces)


def _normal_text(marked: str) -> str:
    rare = rare_characters(marked)
    for character in ALIKE_IN_TEXT.keys() & rare:
        marked = marked.replace(character, ALIKE_IN_TEXT[character])
        rare.add(ALIKE_IN_TEXT[character])
    if "º" in rare or "∘" in rare or (OPEN["sup"] in rare and OPEN["sup"] + "o" in marked):
        marked = DEGREE.sub("°", marked).replace("∘", "○")
        rare.add("○")
    if "_" in marked and re.search(r"_\d", marked):
        marked = FORMULA.sub(lambda formula: re.sub(r"_(\d+)", r"_{\1}", formula[0]), marked)
    return normal_characters(marked, rare)


def rare_characters(text: str) -> set[str]:
    """What a text has beside ASCII and `EAST_ASIAN`. Most rules are about a few, and need not search a text without."""
    if text.isascii():
        return set()
    others = text.encode(errors="surrogatepass").translate(None, ASCII).decode(errors="surrogatepass")
    return set(EAST_ASIAN.sub("", others))


def _parted_from_its_base(script: re.Match[str]) -> str:
    """After a space, a script may as well belong to the next word, as in `2 ¹⁴C`."""
    base = ENDS_IN_DIGIT.search(script.string, max(script.start() - 8, 0), script.start())
    if not base or CLOSE["sup"] in base[0] or CLOSE["sub"] in base[0]:
        return script[0]
    sign = RAISES if script[0] == OPEN["sup"] else LOWERS
    return script[0] + (mark("optional", sign) if base[1] else sign)


def normal_characters(marked: str, rare: set[str] | None = None) -> str:
    """`rare` is what `rare_characters` gives, if that is at hand."""
    rare = rare_characters(marked) if rare is None else rare
    sample = " ".join(rare)
    marked = respell(marked, rare)
    if sample and INVISIBLE.search(sample):
        marked = INVISIBLE.sub("", marked)
    marked = mark_scripts(marked, sample)
    if sample:
        settled = unicodedata.normalize("NFKC", sample)
        if UNSETTLED.search(sample + settled) or not rare.isdisjoint(RESPELT) or len(rare) > FEW:
            marked = compatible("NFKC", marked)
        elif settled != sample:
            for character in rare:
                marked = marked.replace(character, unicodedata.normalize("NFKC", character))
        rare = rare.union(settled)
    return one_of_each_family(marked, rare)


def compatible(form: Literal["NFKC", "NFKD"], text: str) -> str:
    # Putting accents in order takes time by the square of their number, and no writing piles up thirty.
    if len(text) > 10_000 and not text.isascii():
        text = regex.sub(r"(\pM{30})\pM+", r"\1", text)
    return unicodedata.normalize(form, text)


def respell(marked: str, rare: set[str]) -> str:
    if "^" in marked:
        marked = FOOTNOTE.sub(lambda note: f"[{note[1]}]" if note[1] else mark("sup", note[2]), marked)
    if "\\" in marked or not rare.isdisjoint(RESPELT):
        for spelling, plain in RESPELLINGS.items():
            if spelling[0] in marked:  # far quicker than a search for two characters
                marked = marked.replace(spelling, plain)
    return marked


def one_of_each_family(text: str, rare: set[str]) -> str:
    for member in STANDS_FOR.keys() & rare:
        text = text.replace(member, STANDS_FOR[member])
    return text.replace("`", "'")


def mark_scripts(marked: str, sample: str) -> str:
    """Write `²`, `₂` and `^2` as `sup` and `sub` are written. NFKC alone would make 102 of 10²."""
    if sample and SCRIPT.search(sample):
        marked = SCRIPT.sub(lambda run: mark("sub" if run[1] is None else "sup", run[0]), marked)
    if "^" in marked:
        marked = CARET.sub(lambda found: mark("sup", found[1] or found[2]), marked)
    if "{" in marked:
        marked = re.sub(r"_(?<=[\w)]_)\{([^{}\n]{1,40})\}", lambda found: mark("sub", found[1]), marked)
    for kind in ("sup", "sub"):
        if OPEN[kind] in marked:
            marked = marked.replace(CLOSE[kind] + OPEN[kind], "")
    return marked


def single_spaces(marked: str) -> str:
    """Leave one character of each stretch of white space: its strongest break."""
    pieces = SPACES.split(marked)
    pieces[1::2] = map(_single_space, pieces[1::2])
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _single_space(run: str) -> str:
    before, *after = re.split(r"\s+", run)
    space = BLOCK if BLOCK in run else BREAK if BREAK in run else " "
    return before + space + "".join(after) if after else before


def _casefold(text: str) -> str:
    folded = text.casefold()
    if len(folded) == len(text):
        return folded
    return "".join(letter if len(letter.casefold()) > 1 else letter.casefold() for letter in text)
