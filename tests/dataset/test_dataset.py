import hashlib
import json
import pickle
import shutil

import pytest
from dataset.made_up import draw_page, make_dataset, present, row, write
from msgspec.structs import replace

from opb import pages
from opb.cli import main
from opb.dataset import check, files
from opb.dataset.manifest import write_manifest
from opb.dataset.sources import open_dataset
from opb.errors import OpbError


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_dataset(tmp_path / "my pagés")


def failure(*argv):
    with pytest.raises(SystemExit) as stop:
        main([str(arg) for arg in argv])
    return stop.value.code


def test_a_dataset_reopens_from_its_source_and_from_a_pickle(folder, monkeypatch):
    dataset = open_dataset(folder.name)
    monkeypatch.chdir(folder)
    for again in (open_dataset(dataset.source, dataset.manifest), pickle.loads(pickle.dumps(dataset))):
        assert (again.name, again.revision, again.rows) == (folder.name, None, [row("a"), row("b"), row("c")])
        assert [test.id for test in again.tests(row("b"))] == ["b_0"]


def test_relative_paths_start_from_the_working_folder(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    write_manifest([row("b")], folder.parent / "subset.csv")
    dataset = open_dataset(folder.name, "subset.csv")
    assert (dataset.rows, dataset.manifest) == ([row("b")], str(folder.parent / "subset.csv"))


def test_a_config_names_a_dataset_unless_a_folder_has_that_name(folder, tmp_path):
    write_manifest([row("c")], folder / "more/small.jsonl")
    write(tmp_path / "conf/dataset/mine.yaml", f"name: ours\npath: {folder.name}\nmanifest: more/small.jsonl\n")
    assert (open_dataset("mine").name, open_dataset("mine").rows) == ("ours", [row("c")])
    make_dataset(tmp_path / "mine", ["z"])
    assert open_dataset("mine").rows == [row("z")]


def test_the_sample_opens_anywhere_and_is_sound(folder):
    sample = open_dataset("sample")
    assert sample.rows == open_dataset("data/sample").rows
    assert check.problems(sample, sample.rows) == []


def test_the_default_manifest(folder):
    write_manifest([row("a")], folder / "Manifest.CSV")
    assert len(open_dataset(folder).rows) == 3
    (folder / "manifest.parquet").unlink()
    assert len(open_dataset(folder).rows) == 1
    write_manifest([row("a")], folder / "manifest.jsonl")
    with pytest.raises(OpbError, match=r"both Manifest\.CSV and manifest\.jsonl"):
        open_dataset(folder)


@pytest.mark.parametrize(
    ("source", "manifest", "cause"),
    [
        ("omni2", None, "no such folder.*omni-v1.0"),
        ("folder", None, "sets no path"),
        (".", None, "not a dataset"),
        ("my pagés/manifest.parquet", None, "give the dataset's folder"),
        ("my pagés", "other.csv", "no such manifest"),
        ("hf://a/b", None, "not of the form"),
    ],
)
def test_what_is_no_dataset_is_named(folder, source, manifest, cause):
    with pytest.raises(OpbError, match=cause):
        open_dataset(source, manifest)


def test_a_gold_file_may_have_any_name_and_a_byte_order_mark(folder):
    write(folder / "x.JSON", "\ufeff" + json.dumps({"tests": [present("t")]}, indent=1).replace("\n", "\r\n"))
    (test,) = open_dataset(folder).tests(replace(row("a"), gt_path="x.JSON"))
    assert (test.page_id, test.id) == ("a", "t")


def test_transcripts(folder):
    write(folder / "transcripts/a.TXT", "\ufeffone\r\ntwo")
    write(folder / "transcripts/a.lines.txt", "one \r\n\r\ntwo\r\n")
    dataset = open_dataset(folder)
    assert (dataset.transcript(row("a")), dataset.expected_lines(row("a"))) == ("one\ntwo", ["one", "two"])
    assert (dataset.transcript(row("b")), dataset.expected_lines(row("b"))) == (None, None)


def test_hashes_follow_content_and_not_place(folder, tmp_path):
    def state(path=folder):
        dataset = open_dataset(path)
        return dataset.page_hashes([row("a")]), str(
            [dataset.gold_hashes([row("a")]), dataset.transcript_hashes([row("a")])]
        )

    hashes, gold = state()
    assert hashes == {"a": hashlib.sha256((folder / "pages/a.png").read_bytes()).hexdigest()}
    write(folder / "gold/b.json", "{}")
    assert state(shutil.copytree(folder, tmp_path / "moved")) == (hashes, gold)
    digests = {gold}
    for name in ("gold/a.json", "transcripts/a.txt", "transcripts/a.lines.txt"):
        write(folder / name, "changed")
        digests.add(state()[1])
    assert len(digests) == 4
    draw_page(folder / "pages/a.png", 99)
    assert state()[0] != hashes


@pytest.mark.parametrize("name", ["pages/b.png", "pages", "gold/b.json", "transcripts", "manifest.parquet"])
def test_no_link_leads_out_of_the_dataset(folder, tmp_path, name):
    write(folder / "transcripts/b.txt", "text")
    (folder / name).rename(tmp_path / "outside")
    (folder / name).symlink_to(tmp_path / "outside")
    assert "a link that leaves the dataset" in failure("check", "--dataset", folder)


def test_links_inside_the_dataset_and_to_it_are_followed(folder, tmp_path):
    (folder / "pages").rename(folder / "scans")
    (folder / "pages").symlink_to("scans")
    (tmp_path / "link").symlink_to(folder)
    dataset = open_dataset("link")
    assert check.problems(dataset, dataset.rows) == []


def test_a_page_is_hashed_up_to_the_size_that_it_may_have():
    assert files.MAX_FILE_BYTES == pages.MAX_BYTES


def test_check_passes_a_sound_dataset(folder, capsys):
    main(["check", "--dataset", str(folder)])
    report = {"ok": True, "manifest": "manifest.parquet", "pages": 3, "suites": 1, "inputs": 3}
    assert json.loads(capsys.readouterr().out) == report


def test_check_lists_every_problem_on_a_line_of_its_own(folder):
    make_dataset(folder, "abcdefg")
    rows = [*map(row, "abcdef"), replace(row("g"), outputs=("blocks",)), row("A"), replace(row("h"), gt_path="../h")]
    write_manifest(rows, folder / "manifest.parquet")
    (folder / "pages/a.png").unlink()
    write(folder / "pages/b.png", "%PDF-1.4 cut")
    write(folder / "gold/c.json", "{'tests': []}")
    write(folder / "gold/d.json", {"tests": [present("x") | {"test_type": "?"}, present("y") | {"args": 1}]})
    write(folder / "gold/e.json", {"tests": [present("a_0"), present("z") | {"args": {"content": {"latex": "{}"}}}]})
    (folder / "gold/f.json").unlink()
    write(folder / "transcripts/f.txt", "é".encode("cp1252") * 2)
    count, *lines = failure("check", "--dataset", folder).split("\n")
    wanted = [
        ("row 8", "duplicate page_id"),
        ("row 9", "leaves the dataset"),
        ("c.json", "not JSON"),
        ("d.json", "test x"),
        ("d.json", "test y"),
        ("f.json", "no such file"),
        ("e.json", "test z: its LaTeX"),
        ("g.json", "has tests on html"),
        ("e.json", "duplicate test id"),
        ("f.txt", "not UTF-8"),
        ("a.png", "missing"),
        ("b.png", "damaged"),
    ]
    assert count == "opb: 12 problems:"
    assert all(file in line and cause in line for line, (file, cause) in zip(lines, wanted, strict=True))


def test_only_the_pages_asked_for_are_opened(folder):
    write(folder / "pages/a.png", "damaged")
    dataset = open_dataset(folder)
    assert check.problems(dataset, dataset.rows, pages={"b"}) == []
    assert len(check.problems(dataset, dataset.rows, pages={"a"})) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pages/a.png", "differs"),
        ("gold/a.json", "differs"),
        ("transcripts/a.txt", "no such file"),
        ("transcripts/a.lines.txt", "is not pinned"),
        ("manifest.parquet", "differs"),
    ],
)
def test_pins_notice_any_change_until_pinned_again(folder, name, cause):
    write(folder / "transcripts/a.txt", "text")
    main(["check", "--dataset", str(folder), "--pin"])
    assert open_dataset(folder).page_hashes([row("a")])
    changes = {
        "pages/a.png": lambda path: draw_page(path, 99),
        "transcripts/a.txt": lambda path: path.unlink(),
        "manifest.parquet": lambda path: write_manifest([row("a")], path),
    }
    changes.get(name, lambda path: write(path, {"tests": [present("new")]}))(folder / name)
    with pytest.raises(OpbError, match=f"{name}: {cause}"):
        open_dataset(folder).page_hashes([row("a")])
    assert f"{name}: {cause}" in failure("check", "--dataset", folder)
    main(["check", "--dataset", str(folder), "--pin"])
    assert open_dataset(folder).page_hashes([row("a")])


def test_pinning_a_subset_keeps_the_other_pins(folder):
    main(["check", "--dataset", str(folder), "--pin"])
    write_manifest([row("a")], folder / "small.csv")
    main(["check", "--dataset", str(folder), "--manifest", "small.csv"])
    main(["check", "--dataset", str(folder), "--manifest", "small.csv", "--pin"])
    sha256 = hashlib.sha256((folder / "pages/c.png").read_bytes()).hexdigest()
    assert f"{sha256}  pages/c.png\n" in (folder / "SHA256SUMS").read_text()


def test_tests_prints_all_or_nothing(folder, capsys):
    write(folder / "gold/a.json", {"tests": [present("a_0", "quai à sel")]})
    main(["tests", "--dataset", str(folder)])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    place = {"page_id": "a", "suite": "other", "document": "doc", "arg_kinds": ["text"]}
    assert (lines[0], len(lines)) == (present("a_0", "quai à sel") | place, 3)
    write(folder / "gold/c.json", "[")
    assert "c.json: not JSON" in failure("tests", "--dataset", folder)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("test_type", "args", "kinds"),
    [
        ("present", {"content": {"number": "7"}}, ["number"]),
        ("present", {"content": {"latex": "h=vt"}}, ["latex"]),
        ("list_markers", {"items": [{"text": "Coil the line"}, {"text": "Stow the oars"}]}, ["text"]),
        ("format", {"span": {"text": "not"}, "marks": {"value": {"bold": True}}}, []),
        ("max_tables", {"max": {"value": 0}}, []),
    ],
)
def test_tests_names_the_kinds_of_arg(folder, capsys, test_type, args, kinds):
    write(folder / "gold/a.json", {"tests": [{"id": "t", "test_type": test_type, "args": args}]})
    main(["tests", "--dataset", str(folder)])
    assert json.loads(capsys.readouterr().out.splitlines()[0])["arg_kinds"] == kinds
