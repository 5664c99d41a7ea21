"""Finding, naming and splitting documents, and building again."""

import json
import time

import pytest
from builder.folders import Folders, image
from builder.pdfs import OTHER_PROSE, PROSE, encrypted, filled_form, pdf, text
from PIL import Image

from opb.builder.builder import build
from opb.cli import main
from opb.dataset.manifest import read_manifest
from opb.errors import OpbError

ONE, TWO = pdf(text(PROSE)), pdf(text(PROSE), text(OTHER_PROSE))


def test_the_command_builds_what_check_accepts(tmp_path, capsys):
    tiff = image("TIFF", save_all=True, append_images=[Image.new("1", (30, 40))])
    made = Folders(tmp_path, {"in/Report.PDF": TWO, "photo.JPG": image("JPEG"), "fax.tif": tiff})
    assert [(row.document, row.suite, row.doc_path[-6:]) for row in made.rows] == [
        ("fax.tif", "other", "p1.png"),
        ("fax.tif", "other", "p2.png"),
        ("photo.JPG", "other", "p1.jpg"),
        ("in/Report.PDF", "in", "p1.pdf"),
        ("in/Report.PDF", "in", "p2.pdf"),
    ]
    assert (made.out / made.rows[2].doc_path).read_bytes() == image("JPEG")
    assert OTHER_PROSE[0] in made.wanted(page=4)
    main(["dataset", "build", str(made.source), str(made.out)])
    assert "pages 5, documents 3" in capsys.readouterr().out
    main(["check", "--dataset", str(made.out)])


def test_bad_files_are_named_and_the_rest_is_built(tmp_path):
    bad = {"locked.pdf": encrypted(), "cut.pdf": TWO[:60], "empty.pdf": b"", "cut.png": image()[:60], "a.docx": b"PK"}
    made = Folders(tmp_path, bad | {"good.pdf": ONE, ".DS_Store": b""})
    assert [row.document for row in made.rows] == ["good.pdf"]
    assert len(made.built.notes) == len(bad)
    assert all(name in made.notes for name in bad)
    assert "locked.pdf: locked" in made.notes and "cut.pdf: damaged" in made.notes


def test_a_damaged_page_costs_only_that_page(tmp_path):
    three = pdf(text(PROSE), text(PROSE), text(OTHER_PROSE)).replace(b"[3 0 R 5 0 R", b"[3 0 R 0 0 R")
    made = Folders(tmp_path, {"report.pdf": three})
    assert [row.page_id[-2:] for row in made.rows] == ["p1", "p3"]
    assert "report.pdf, page 2" in made.notes


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_cut_anywhere_is_named(tmp_path):
    tiff = image("TIFF", save_all=True, append_images=[Image.new("L", (30, 40))])
    cuts = {f"cut{end}.tif": tiff[:end] for end in range(10, len(tiff) - 20, 397)}
    made = Folders(tmp_path, cuts | {"good.pdf": ONE})
    assert [name for name in cuts if name not in made.notes] == []


def test_a_filled_form_keeps_its_values_when_split(tmp_path):
    made = Folders(tmp_path, {"form.pdf": filled_form("Northern Star of Averholm")})
    assert "Northern Star of Averholm" in made.wanted(page=1)


def test_ids_are_safe_distinct_and_unmoved_by_other_files(tmp_path):
    names = ["a.pdf", "a.png", "x/a.pdf", "a b.pdf", "a-b.pdf", "報告.pdf", "議事録.pdf", "é" * 100 + ".pdf", "007.pdf"]
    made = Folders(tmp_path, {"a.pdf": ONE})
    first = made.rows[0]
    made.build({name: image() if name.endswith("png") else ONE for name in names})
    assert first in made.rows
    assert len({row.page_id.lower() for row in made.rows}) == len(names)
    assert read_manifest(made.out / "manifest.parquet") == (made.rows, [])


def test_a_later_build_gives_the_same_bytes(tmp_path):
    """Paid answers are stored by a page's bytes."""
    made = Folders(tmp_path, {"report.pdf": TWO})
    before = made.files()
    time.sleep(1.1)  # pdfium's time stamp counts seconds
    made.build()
    assert made.files() == before


def test_edited_added_and_deleted_tests_survive_a_changed_source(tmp_path):
    made = Folders(tmp_path, {"report.pdf": ONE})
    edited, deleted, *rest = made.tests()
    edited["args"]["content"]["max_diffs"] = 3
    added = {"id": "mine", "test_type": "present", "args": {"content": {"text": "signal tower"}}}
    made.gold_file().write_text(json.dumps({"tests": [edited, added, *rest]}), encoding="utf-8-sig")
    made.transcript_file().write_text("Corrected.")
    for source in (ONE, pdf(text(OTHER_PROSE)), ONE):
        made.build({"report.pdf": source})
        assert edited in made.tests()
        assert added in made.tests()
        assert deleted not in made.tests()
        assert (rest[0] in made.tests()) == (source == ONE)
        assert made.built.counts["edited"] == 2
        assert made.transcript_file().read_text() == "Corrected."


def test_a_transcript_that_nobody_edited_follows_its_source(tmp_path):
    made = Folders(tmp_path, {"report.pdf": ONE})
    made.build({"report.pdf": pdf(text(OTHER_PROSE))})
    assert made.transcript_file().read_text().startswith(OTHER_PROSE[0])
    made.build({"report.pdf": pdf("")})
    assert not made.transcript_file().exists()


def test_a_gold_file_left_broken_is_named_and_kept(tmp_path):
    made = Folders(tmp_path, {"report.pdf": ONE})
    made.gold_file().write_text('{"tests": [')
    made.build()
    assert made.gold_file().read_text() == '{"tests": ['
    assert made.gold_file().name in made.notes


def test_a_dataset_inside_the_source_is_not_taken_for_documents(tmp_path):
    (tmp_path / "report.pdf").write_bytes(ONE)
    assert build(tmp_path, tmp_path / "out").rows == build(tmp_path, tmp_path / "out").rows


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("none", "new", "not a folder"),
        ("documents", "documents", "no build wrote"),
        ("empty", "new", "no PDF or image"),
    ],
)
def test_wrong_folders_are_refused(tmp_path, source, out, message):
    Folders(tmp_path, {"report.pdf": ONE})
    (tmp_path / "empty").mkdir()
    with pytest.raises(OpbError, match=message):
        build(tmp_path / source, tmp_path / out)
    assert not (tmp_path / "new").exists()
