import pytest

from opb.scorers.glyphs import glyph_boxes


def boxes(source):
    (glyphs,) = glyph_boxes([source])
    return {glyph.text: glyph for glyph in glyphs}


def test_letters_have_the_widths_of_tex():
    found = boxes(r"ab+\text{cd}")
    edges = [found[character].left for character in "ab+cd"]
    assert edges == pytest.approx([0, 0.529, 0.958 + 0.222, 2.180, 2.624], abs=0.002)


def test_a_fraction_is_centred_on_its_bar():
    found = boxes(r"\frac{a+b}{c}")
    assert found["a"].bottom < found["frac"].top < found["frac"].bottom < found["c"].top
    assert (found["frac"].left, found["frac"].right) == pytest.approx((found["a"].left, found["b"].right))
    assert found["c"].left + found["c"].right == pytest.approx(found["frac"].left + found["frac"].right)


def test_scripts_are_smaller_and_an_array_has_rows_and_columns():
    found = boxes(r"1^2 \begin{array}{lr}3&44\\55&6\end{array}")
    assert found["2"].right - found["2"].left == pytest.approx(0.35)
    assert found["2"].bottom < found["1"].bottom - 0.3
    assert found["3"].bottom == found["4"].bottom < found["6"].top
    assert found["4"].right == pytest.approx(found["6"].right)


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        (r"\left\{\begin{matrix}a\\b\\c\\d\end{matrix}\right)", ["{", "a", "b", "c", "d", ")"]),
        (r"\sqrt{a}\overline{b}\widehat{c}", ["a", "sqrt", "b", "overline", "c", "widehat"]),
        (r"a\phantom{b}\foo\ c", ["a", "c"]),
    ],
)
def test_each_visible_part_is_one_glyph(source, texts):
    assert [glyph.text for glyph in glyph_boxes([source])[0]] == texts


def test_what_does_not_parse_has_no_boxes():
    assert glyph_boxes(["x^", "{" * 9_000 + "}" * 9_000, ""]) == [None, None, []]
