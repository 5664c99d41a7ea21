import json
import random

import pytest
from dataset.made_up import row, write

from opb.errors import OpbError
from opb.runs import predictions
from opb.runs.prediction_files import PredictionFolder
from opb.runs.predictions import Unusable, read_prediction

BLOCK = {"label": "heading", "bbox": [0.1, 0.2, 0.5, 0.25], "text": "é"}
PAGE = {"html": "<h1>é</h1>", "blocks": [BLOCK]}


@pytest.fixture
def read(tmp_path):
    return lambda content, name="a.json": read_prediction(write(tmp_path / name, content))


@pytest.mark.parametrize(
    "content",
    [
        {"pages": [PAGE]},
        {"pages": PAGE},
        PAGE,
        [PAGE],
        PAGE | {"pages": 1, "markdown": None},
        {"Pages": [{"HTML": PAGE["html"], "Blocks": [BLOCK]}]},
        "\ufeff" + json.dumps(PAGE, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        PAGE | {"confidence": float("nan")},
        *[
            PAGE | {"blocks": [BLOCK | {"label": label}]}
            for label in ("Heading ", "Section-header", "TITLE", "headings")
        ],
        PAGE | {"blocks": [{"type": "heading", "box": BLOCK["bbox"], "text": "é"}]},
        PAGE | {"blocks": [BLOCK | {"bbox": ["0.1", "0.2", "0.5", "0.25"]}]},
        PAGE | {"blocks": [BLOCK | {"bbox": {"x0": 0.1, "y0": 0.2, "x1": 0.5, "y1": 0.25}}]},
        PAGE | {"blocks": [BLOCK | {"bbox": [100, 400, 500, 500]}], "width": 1000, "height": 2000},
    ],
)
def test_json_as_people_write_it(read, content):
    assert read(content, "a.JSON") == PAGE


def test_other_forms(read):
    assert read("\ufeff# é\r\n", "a.MD") == read({"md": "# é\n"}) == {"markdown": "# é\n", "html": "<h1>é</h1>\n"}
    assert read("<p>*é*", "a.html") == {"html": "<p>*é*"}
    assert read([BLOCK, BLOCK]) == {"blocks": [BLOCK, BLOCK]}
    assert read({"pages": []}) == read({"pages": [{}]}) == {}
    assert read('{"html": "a\\ud83d\nb"}') == {"html": "a?\nb"}
    assert read([BLOCK | {"logprobs": [-1]}])["blocks"][0]["logprobs"] == [-1]


@pytest.mark.parametrize("blocks", ["none", [1], [BLOCK | {"bbox": [1, 2]}], [{"label": "text", "text": ""}]])
def test_a_malformed_output_leaves_the_others_usable(read, blocks):
    assert read(PAGE | {"blocks": blocks}) == PAGE | {"blocks": blocks}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"text": "é"}, "none of the keys html"),
        ({"pages": [PAGE, PAGE]}, "holds 2 pages"),
        ([BLOCK | {"label": "tabel"}], r"'tabel'; did you mean table\?"),
        ([BLOCK | {"label": "header"}], "unknown block label"),
        ([BLOCK | {"bbox": [10, 20, 500, 40]}], "looks like pixels"),
        ({"blocks": [BLOCK | {"bbox": [10, 20, 500, 40]}], "width": 8.5, "height": 11}, "looks like pixels"),
        ([BLOCK | {"bbox": [0.1, 0.5, 0.8, 0.1]}] * 2, "end before they start"),
        ({"blocks": [{"label": "text", "polygon": []}]}, "needs the keys label and bbox"),
        (json.dumps(PAGE).encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_what_is_ambiguous_stops_grading_with_its_cause(read, content, cause):
    with pytest.raises(OpbError, match=f"a.json: .*{cause}") as raised:
        read(content)
    assert not isinstance(raised.value, Unusable)


@pytest.mark.parametrize(
    "content", ["", '{"pages": [{"html": "a', '{"html": "é'.encode()[:-1], "7", "[[]]", "[" * 9999]
)
def test_broken_output_fails_only_its_page(read, content):
    with pytest.raises(Unusable, match=r"a\.json"):
        read(content)


def test_a_file_past_the_limit_is_a_runaway(read, monkeypatch):
    monkeypatch.setattr(predictions, "MAX_BYTES", 5)
    with pytest.raises(Unusable, match="runaway"):
        read("abcdef", "a.md")


def test_any_json_is_read_or_named(read):
    rng = random.Random(0)
    keys = ["pages", "html", "markdown", "blocks", "blocks", "label", "bbox", "text", "width", "height"]

    def value(depth):
        kind = rng.randrange(3) if depth else 0
        if kind == 0:
            return rng.choice([None, True, 0, 900, 10**400, float("inf"), "text", "", [0, 0, 9, 9], BLOCK, [BLOCK]])
        items = [value(depth - 1) for _ in range(rng.randrange(4))]
        return items if kind == 1 else dict(zip(rng.choices(keys, k=4), items, strict=False))

    read_well = 0
    for _ in range(1500):
        try:
            read_well += bool(read(json.dumps(value(3))))
        except OpbError as error:
            assert "a.json" in str(error)
    assert read_well > 100


def find_predictions(folder, rows):
    return {source.row.page_id: source.file for source in PredictionFolder(folder).sources(None, rows) if source.file}


def test_files_are_found_by_page_id(tmp_path):
    names = {"7": "7.JSON", "2503.10": "2503.10.md", "é": "e\u0301.Html", "tables-x_pg1": "tables/x_pg1_pg1_repeat1.md"}
    for name in [*names.values(), "tables/x_pg1_pg1_repeat2.md", "other.json", "._7.json", "unit_tests/7.json"]:
        write(tmp_path / name, "")
    rows = [row(page_id) for page_id in [*names, "missing"]]
    assert find_predictions(tmp_path, rows) == {page_id: tmp_path / name for page_id, name in names.items()}
    inner = write(tmp_path / "predictions/7.md", "")
    assert find_predictions(tmp_path, rows) == {"7": inner}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "holds no predictions"),
        (["a.png.md"], r"such as a\.png\.md.*like a\.json"),
        (["a.md", "a.json"], "keep one"),
    ],
)
def test_a_folder_that_does_not_fit_is_named(tmp_path, names, cause):
    for name in names:
        write(tmp_path / name, "")
    with pytest.raises(OpbError, match=cause):
        find_predictions(tmp_path, [row("a")])
