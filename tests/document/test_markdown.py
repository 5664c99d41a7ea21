import html
import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from opb.document.html import MAX_CHARACTERS
from opb.document.markdown import to_html


def text_of(markdown):
    return LexborHTMLParser(to_html(markdown)).body.text().strip()


def cells(markdown):
    return [[cell.text() for cell in row.css("th,td")] for row in LexborHTMLParser(to_html(markdown)).css("tr")]


@pytest.mark.parametrize(
    "written",
    [
        r"$a*b*c$ and $x_{1}$ or $y_{2}$",
        r"$ \{a\} *b* \, c $",
        r"$a<b$ while $c>d$",
        r"\(a \\ b\) and \[c_{1} \\[2pt] d_{2}\]",
        "$$\na\n- b\n=\n# c\n$$",
        "$$\n\na *b* \\\\ c\n\n$$",
        "\\begin{align}\na &= *b* \\\\\n- c &= d\n\\end{align}",
        r"\frac{a}{b} \, \hat{x}_{1} + y^* + \hat{z}_{2}^* \{ c \}",
        "write to <a@b.org> or see <https://b.org/_a_>",
        "[1]: Smith",
        "1 < 2 & 3 > 2",
        r"$\text{a \$ b} *c*$",
    ],
)
def test_text_and_math_stay_as_written(written):
    assert text_of(written) == written


@pytest.mark.parametrize(
    "written",
    ["$40 **to** $55", "$ 40 **to** $ 55", "US$40 **to** US$ 55", "40$ **to** 55$", "Cost ($) **to** price ($)"],
)
def test_prices_are_not_math(written):
    assert to_html(written) == f"<p>{written.replace('**to**', '<strong>to</strong>')}</p>\n"


def test_escapes_that_are_not_math():
    assert text_of(r"\$5, \$6 \[12, 13\] a\_b") == "$5, $6 [12, 13] a_b"


def test_entities_in_math_are_not_escaped_twice():
    assert text_of("$a &lt; b$") == "$a < b$"


def test_raw_html_is_kept():
    table = '<table><tr><td colspan="2">$</td><td>*5*</td><td>$</td></tr></table>'
    assert to_html(table).strip() == table.replace("*5*", "<em>5</em>")
    assert cells("<table>\n\n    <tr><td>$a<b$</td><td><a@b.org></td></tr>\n</table>") == [["$a<b$", "<a@b.org>"]]
    assert to_html("a <math><mi>*x*</mi></math>") == "<p>a <math><mi>*x*</mi></math></p>\n"


@pytest.mark.parametrize(
    ("written", "want"),
    [
        ("|US$|C$|\n|-|-|\n|$|x|$|2|", [["US$", "C$"], ["$|x|$", "2"]]),
        ("| a |\n|---|\n| 1 | 2 |", [["a", ""], ["1", "2"]]),
        ("| a | b |\n|---|\n| 1 | 2 |", [["a", "b"], ["1", "2"]]),
        ("Text above\n| a | b |\n|:-:|--:|\n| 1<br>2 | x \\| y |", [["a", "b"], ["12", "x | y"]]),
    ],
)
def test_pipe_tables_lose_no_cell(written, want):
    assert cells(written) == want


@pytest.mark.parametrize("fence", ["```markdown\n{}\n```", "\n```\r\n{}\r\n```\r\n", "~~~MD\n{}\n~~~", "```md\n{}"])
def test_a_fence_around_the_reply_is_dropped(fence):
    assert to_html(fence.format("# Title")) == "<h1>Title</h1>\n"


def test_other_fences_are_code():
    assert to_html("```\na\n```\nb\n```\nc\n```").count("<pre>") == 2
    assert to_html("```python\n# a\n```").startswith("<div><pre>")
    assert to_html("```markdown\n# a\n```\nb\n```\n```") == "<h1>a</h1>\n\n<div><pre><code>b</code></pre></div>"


def test_list_items_keep_their_numbers():
    assert re.findall(r'value="(\d+)"', to_html("3. a\n7. b")) == ["3", "7"]


def test_a_long_paragraph_keeps_its_text_math_and_images():
    for unit in ("word $x_{1}$ ", "$x_{1}$;", "1"):
        assert text_of(unit * 4000 + "end") == unit * 4000 + "end"
    assert text_of(f"a ![b](data:image/png;base64,{'A' * 3 * 4000})") == "a"


def test_runaways_are_not_expanded():
    assert to_html("*a* " * MAX_CHARACTERS) == "*a* " * MAX_CHARACTERS
    sparse = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "|b\n" * 250
    assert len(to_html(sparse)) < 5 * len(sparse)


def test_any_mix_of_markup_converts_and_leaks_no_placeholder():
    pieces = r"$ $$ \ \[ \] \( \) | * _{ ` [ ]( ) ![ < > <a@b.c> <math> </math> a 1 \frac{ &".split()  # noqa: SIM905
    pieces += [" ", "\n", "\n\n", "|-|-|\n", "```\n", "\ufdd0", "\0"]
    rng = random.Random(0)
    for _ in range(2000):
        written = "".join(rng.choices(pieces, k=rng.randrange(30)))
        assert not re.search("[\ufdd0-\ufdd2]", html.unescape(to_html(written))), written
