import hashlib
import json

import pytest
from unit_tests.helpers import FORBIDDING, ONE_OF_EACH, parsed, written

from opb.errors import OpbError
from opb.unit_tests.gold import MAX_TESTS, TYPES, canonical, check_tests, parse_tests, places, read_tests
from opb.unit_tests.score import score

BOX = {"text": "a", "place": [[0, 0, 0.5, 0.5]]}


def test_the_helpers_cover_every_type():
    assert {test["test_type"] for test in ONE_OF_EACH + FORBIDDING} == set(TYPES)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (written("repeat", {"expected_count": 2}, content="a"), written("repeat", content="a", count={"value": 2})),
        (written("max_tables", {"max_tables": 1}), written("max_tables", max={"value": 1})),
        (written("page_near_empty", {"max_chars": 1}), written("page_near_empty", max={"value": 1})),
        (written("empty_cell_ratio", {"max_empty_cell_ratio": 0.5}), written("empty_cell_ratio", max={"value": 0.5})),
        (
            written("layout_kind", {"kind": "code"}, content=BOX),
            written("layout_kind", content=BOX, kind={"value": "code"}),
        ),
        (written("present", {"absent": True}, content="a"), written("absent", content="a")),
        (written("present", {"absent": False, "blank_after": False}, content="a"), written("present", content="a")),
        (written("present", {"blank_after": True}, content="a"), written("blank_field", label="a")),
        (written("table_cell", cell="a", up={"end": True}), written("table_cell", cell="a", up={"edge": True})),
    ],
)
def test_both_forms_load_into_one_model(old, new):
    assert parsed(old) == parsed(new)
    assert canonical(parsed(old)) == canonical(parsed(new))


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (written("presence", content="a"), "unknown test type 'presence'"),
        (written("present", contents="a"), "unknown field `contents`"),
        (written("present", {"fuzzy": True}, content="a"), "unknown field `fuzzy`"),
        (written("order", before="a"), "missing required field `after`"),
        (written("order", before={"latex": "x"}, after="a"), "unknown field `latex`"),
        (written("present", content={"text": "abc", "max_diffs": 3}), "would match any output"),
        (written("present", content="....."), "would match any output"),
        (written("present", content="<b></b>"), "would match any output"),
        (written("present", content="\u200b"), "would match any output"),
        (written("present", content="\u3164"), "would match any output"),
        (written("present", content={"text": "a", "max_diffs": -1}), "max_diffs"),
        (written("present", content={"text": "a", "number": "1"}), "just one of"),
        (written("present", content={"number": "many"}), "not a number"),
        (written("present", content="a") | {"output_type": "blocks"}, "reads html or markdown"),
        (written("repeat", {"expected_count": 1}, content="a", count={"value": 2}), "contradicts"),
        (written("layout_kind", content="a", kind={"value": "text"}), "needs a `place`"),
        (written("layout_kind", content=BOX, kind={"value": "title"}), "'title'"),
        (written("format", span="a", marks={"value": {"blink": True}}), "`marks`"),
        (written("heading_levels", headings=["a"], depths={"value": [0, 1]}), "one depth for each"),
    ],
)
def test_a_bad_test_is_refused_by_file_id_and_cause(tmp_path, test, cause):
    path = tmp_path / "p1.json"
    path.write_text(json.dumps({"tests": [{"id": "t7"} | test]}))
    with pytest.raises(OpbError) as refusal:
        read_tests(path)
    assert f"{path}: test t7: " in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "truncated"),
        (b"[]", "Expected `object`"),
        ('{"tests": []}'.encode("utf-16"), "not UTF-8"),
        (json.dumps({"tests": [{"id": 1, "test_type": "alt_text"}] * 2}).encode(), "two tests have this id"),
        (json.dumps({"tests": [{}] * (MAX_TESTS + 1)}).encode(), "a page may have 10,000"),
    ],
    ids=["cut short", "a list", "UTF-16", "one id twice", "too many"],
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    (tmp_path / "p1.json").write_bytes(content)
    with pytest.raises(OpbError, match=f"p1.json: .*{cause}"):
        read_tests(tmp_path / "p1.json")


def test_a_file_as_people_save_it_has_the_clean_files_tests(tmp_path):
    full = {"output_type": "html", "derivation": "authored", "tags": [], "settings": {}, "id": "1"}
    full |= {"test_type": "present", "args": {"content": {"max_diffs": 0, "text": "é"}}}
    short = {"id": 1, "test_type": "present", "args": {"content": {"text": "é", "max_diffs": "0"}}}
    text = json.dumps({"tests": [short]}, indent=1, ensure_ascii=False)
    (tmp_path / "007.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_tests(tmp_path / "007.json") == parse_tests("007", {"tests": [full]})


def test_canonical_bytes_are_stable_and_follow_the_content():
    tests = parsed(*ONE_OF_EACH[:14], *FORBIDDING)
    assert canonical(tests) == canonical(tests[::-1])
    assert hashlib.sha256(canonical(tests)).hexdigest()[:16] == "c2e213467ff1ad25"  # benchmark versions rest on it
    assert canonical(tests) != canonical(parsed(*ONE_OF_EACH, *FORBIDDING, blank=True))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"latex": r"\quad"}, "renders no symbol"),
        ({"latex": r"\frac{a"}, "does not render"),
        (r"$\quad$", "any output"),
    ],
)
def test_latex_that_cannot_match_is_refused(content, cause):
    tests = parsed(written("present", content={"latex": "x"}), written("present", content=content))
    [problem] = check_tests(tests)
    assert "page: test t1" in problem
    with pytest.raises(OpbError, match=cause):
        score({"html": "x"}, tests)


def test_places():
    assert places(parsed(written("order", before=BOX, after="b"))[0]) == [(0, 0, 0.5, 0.5)]
