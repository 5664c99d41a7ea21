import random
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dataset.made_up import row, write
from msgspec.structs import replace

from opb.dataset import manifest
from opb.dataset.manifest import Row, read_manifest, write_manifest
from opb.errors import OpbError

HEADER = "page_id,document,doc_path,gt_path,outputs\n"
CLEAN = HEADER + "007,é 1,pages/é 1.png,gold/007.json,html blocks\n"
ROW = Row("007", "é 1", "other", "pages/é 1.png", "gold/007.json", ("html", "blocks"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "My pages,,\n\n" + CLEAN.replace("\n", ",,\n") + ",,,,\n\n",
        CLEAN.replace(HEADER, "Page ID,DOCUMENT,doc-path,GT_Path,Outputs,suite,notes\n"),
        CLEAN.replace("pages/", ".\\pages\\"),
        CLEAN.replace("html blocks", '"HTML, blocks"'),
        CLEAN.replace("html blocks", "\"['html', 'blocks']\""),
        CLEAN.replace("html blocks", "html;blocks"),
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    assert read_manifest(write(tmp_path / "m.CSV", text)) == ([ROW], [])


def test_numeric_ids_keep_their_spelling(tmp_path):
    line = '{{"page_id": {}, "document": 1, "suite": null, "doc_path": "p", "gt_path": "g", "outputs": ["html"]}}\r\n\n'
    rows, _ = read_manifest(write(tmp_path / "m.jsonl", "".join(map(line.format, ["7", "2503.10", "2503.1"]))))
    assert [(row.page_id, row.document, row.suite) for row in rows] == [
        (page_id, "1", "other") for page_id in ("7", "2503.10", "2503.1")
    ]


def test_parquet_with_other_columns_and_types(tmp_path):
    columns = {"extra": [{"a": 1, "b": [2]}], "page_id": [7], "document": pa.array(["d"]).dictionary_encode()}
    pq.write_table(
        pa.table(columns | {"doc_path": ["p"], "gt_path": ["g"], "outputs": [["html"]]}), tmp_path / "m.parquet"
    )
    assert read_manifest(tmp_path / "m.parquet") == ([Row("7", "d", "other", "p", "g", ("html",))], [])


@pytest.mark.parametrize("suffix", manifest.SUFFIXES)
def test_what_is_written_is_read_back(tmp_path, suffix):
    rng = random.Random(0)

    def word():
        return "x" + "".join(rng.choices(["é", "頁", ",", ";", '"', "'", " ", "\t", "\n", "|", "0"], k=5)) + "x"

    rows = [replace(ROW, page_id=str(number), document=word(), suite=word(), group=word()) for number in range(50)]
    write_manifest(rows, tmp_path / f"m{suffix}")
    assert read_manifest(tmp_path / f"m{suffix}") == (rows, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *[(f"{bad},d,p,g,html", "cannot be a file name") for bad in ("../a", "a\\b", ".", "C:a", "NUL", "a" * 201)],
        *[(f"a,d,{bad},g,html", "leaves the dataset") for bad in ("../p", "/p", "a/../../p", "..\\p", "C:\\p", "..")],
        ("a,d,p,../g,html", "leaves the dataset"),
        ("E\u0301,d,p,g,html", "duplicate page_id .* line 2"),
        ("a,,p,g,html", "no document"),
        ("a,d,p,g,htm", "outputs must list"),
        ("a,d,p,g", "outputs must list"),
    ],
)
def test_a_faulty_row_is_named_and_the_others_are_read(tmp_path, line, cause):
    rows, (problem,) = read_manifest(write(tmp_path / "m.csv", f"{HEADER}é,d,p,g,html\n{line}\nz,d,p,g,html"))
    assert [row.page_id for row in rows] == ["é", "z"]
    with pytest.raises(OpbError, match=f"m.csv, line 3: .*{cause}"):
        raise OpbError(problem)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.csv", CLEAN.encode("cp1252"), "save it as UTF-8"),
        ("m.csv", CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("m.csv", "", "no column page_id"),
        ("m.csv", CLEAN.replace("document", "doc"), "no column document"),
        ("m.csv", CLEAN.replace("outputs", "outputs,Page_ID"), "page_id twice"),
        ("m.csv", CLEAN.replace("html ", "html,"), "line 2: more cells than columns"),
        ("m.csv", CLEAN + '"a,d', "not CSV"),
        ("m.jsonl", '[{"page_id": "a"}]', "line 1: not one JSON object"),
        ("m.parquet", CLEAN, "not a Parquet file"),
        ("m.xlsx", CLEAN, "must end in"),
    ],
)
def test_an_unreadable_manifest_is_named(tmp_path, name, content, cause):
    with pytest.raises(OpbError, match=f"{name}.*{cause}"):
        read_manifest(write(tmp_path / name, content))


def test_no_rows_and_half_grouped_rows_are_problems(tmp_path):
    assert "lists no page" in read_manifest(write(tmp_path / "m.csv", HEADER))[1][0]
    write_manifest([replace(row("a"), group="g"), row("b")], tmp_path / "m.csv")
    assert "'b' has none" in read_manifest(tmp_path / "m.csv")[1][0]


@pytest.mark.parametrize("suffix", manifest.SUFFIXES)
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_limits(tmp_path, monkeypatch, suffix, limit):
    write_manifest([row("a"), row("b"), row("c")], tmp_path / f"m{suffix}")
    monkeypatch.setattr(manifest, limit, 2)
    with pytest.raises(OpbError, match="the limit of 2"):
        read_manifest(tmp_path / f"m{suffix}")


def test_a_damaged_parquet_file_never_gives_a_traceback(tmp_path):
    path = tmp_path / "m.parquet"
    write_manifest([row("a"), row("b")], path)
    sound, rng, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(300):
        place = rng.randrange(len(sound))
        try:
            read_manifest(write(path, sound[:place] + rng.randbytes(1) + sound[place + 1 :]))
        except OpbError:
            refused += 1
    assert refused


def test_opening_a_folder_loads_no_heavy_library(tmp_path):
    write_manifest([row("a")], tmp_path / "manifest.parquet")
    script = """
import sys
from opb.dataset import manifest
from opb.dataset import sources
manifest.import_pyarrow_alone()
assert sources.open_dataset(sys.argv[1]).rows[0].page_id == "a"
assert not {"numpy", "pandas", "huggingface_hub", "yaml", "PIL", "markdown_it"} & set(sys.modules)
import numpy
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
