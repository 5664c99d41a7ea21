"""`opb review`: its saves, its server's guards, and its editor in real browsers."""

import json
import threading

import httpx
import pytest
from analysis.made_up_runs import WORDS, make_dataset, make_run
from builder import pdfs

from opb.analysis.bootstrap import DEFAULT
from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.builder.builder import build
from opb.cli import main
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.site.review.gold import Edit
from opb.site.review.server import ReviewServer
from opb.site.review.session import Conflict, Review


def start(runs, dataset, copy=None):
    return Review(grade_field(Field(runs, str(dataset))), DEFAULT, copy)


def wanting(text):
    return {"test_type": "present", "args": {"content": {"text": text}}}


def save(review, action, page, test_id="", test=None):
    return review.save(Edit(action, page, review.page(page)["version"], test_id, test or {}))["test"]


def gold_of(dataset, page="ferry"):
    return {test["id"]: test for test in json.loads((dataset / f"gold/{page}.json").read_bytes())["tests"]}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def ferry(tmp_path, make_ferry):
    return make_ferry(tmp_path)


@pytest.fixture
def server(ferry):
    with ReviewServer(start(*ferry)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_saves_write_only_gold_and_give_the_scores_that_grading_gives(tmp_path):
    dataset = make_dataset(tmp_path / "harbour", pages=12)
    runs = [
        make_run(tmp_path / "a", dataset, lambda page: WORDS[page % 3 :]),
        make_run(tmp_path / "b", dataset, blocks=False),
    ]
    review = start(runs, dataset)
    first, before = review.board, contents(tmp_path)
    save(review, "correct", "p01", "anchor", wanting("davit"))
    save(review, "drop", "p02", "berth")
    save(review, "confirm", "p04", "kind")
    save(review, "add", "p00", test=wanting("windlass"))
    changed = [file.name for file, content in contents(tmp_path).items() if before.get(file) != content]
    assert sorted(changed) == ["p00.json", "p01.json", "p02.json", "p04.json"]
    assert first.systems != review.board.systems == rank(grade_field(Field(runs)), with_slices=False).systems
    for _ in changed:
        review.undo()
    assert contents(dataset).items() <= before.items() and review.board == first


def test_edits_survive_a_rebuild(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ferry.pdf").write_bytes(pdfs.pdf(pdfs.text(pdfs.PROSE + pdfs.OTHER_PROSE)))
    [row] = build(tmp_path / "docs", dataset := tmp_path / "dataset").rows
    review, page = start([make_run(tmp_path / "mine", dataset)], dataset), row.page_id
    wrong, needless, right = [name for name, test in gold_of(dataset, page).items() if test["test_type"] == "present"][
        :3
    ]
    save(review, "correct", page, wrong, wanting("anchor"))
    save(review, "drop", page, needless)
    save(review, "confirm", page, right)
    added = save(review, "add", page, test=wanting("berth"))
    edited = gold_of(dataset, page)
    build(tmp_path / "docs", dataset)
    assert gold_of(dataset, page) == edited and needless not in edited
    assert [edited[name]["reviewed"] for name in (wrong, right, added)] == ["corrected", "confirmed", "added"]
    main(["check", "--dataset", str(dataset)])


def test_a_file_changed_on_disk_is_never_overwritten(ferry):
    review, file = start(*ferry), ferry[1] / "gold/ferry.json"
    save(review, "drop", "ferry", "dawn")
    seen = review.page("ferry")["version"]
    file.write_text(theirs := file.read_text().replace("towel", "tower"))
    for attempt in (lambda: review.save(Edit("drop", "ferry", seen, "fare")), review.undo):
        with pytest.raises(Conflict, match="changed on disk"):
            attempt()
        assert file.read_text() == theirs
    assert review.board.systems[0].standing.score == 1  # their change is taken in


@pytest.mark.parametrize(
    ("action", "page", "test_id", "test", "message"),
    [
        ("add", "ferry", "", wanting(" "), "would match any output"),
        ("add", "ferry", "", {"test_type": "present", "args": {"content": {"latex": r"\frac{"}}}, "does not render"),
        ("add", "ferry", "", {"args": []}, "test_type"),
        ("correct", "ferry", "gone", wanting("x"), "has no test gone"),
        ("drop", "../manifest", "typo", {}, "no page"),
    ],
)
def test_an_unsound_edit_is_refused(ferry, action, page, test_id, test, message):
    review, before = start(*ferry), contents(ferry[1])
    with pytest.raises(OpbError, match=message):
        review.save(Edit(action, page, review.page("ferry")["version"], test_id, test))
    assert contents(ferry[1]) == before


@pytest.mark.parametrize("kind", ["downloaded", "pinned"])
def test_a_downloaded_or_pinned_dataset_is_edited_only_in_a_copy(tmp_path, make_ferry, kind):
    runs, dataset = make_ferry(tmp_path / ("datasets--a--b/snapshots/1" if kind == "downloaded" else "own"))
    if kind == "pinned":
        open_dataset(str(dataset)).pin()
    before = contents(dataset)
    with pytest.raises(OpbError, match=f"{kind}.*--copy"):
        start(runs, dataset)
    save(start(runs, dataset, tmp_path / "copy"), "drop", "ferry", "typo")
    assert contents(dataset) == before and "typo" not in gold_of(tmp_path / "copy")
    assert start(runs, dataset, tmp_path / "copy").board.systems[0].standing.score == 1  # a later review goes on


def test_the_server_answers_only_its_own_pages_under_its_token(server, ferry):
    root, before = server.url.removesuffix(f"{server.token}/"), contents(ferry[1])
    drop = {"action": "drop", "page": "ferry", "id": "typo", "version": server.review.page("ferry")["version"]}
    with httpx.Client(trust_env=False) as client:
        for url, headers in [
            (root, {}),
            (f"{root}wrong/", {}),
            (server.url, {"Host": f"other.example:{server.server_port}"}),
            (server.url, {"Origin": "http://other.example"}),
            (server.url, {"Origin": "http://127.0.0.1:1"}),
            (server.url, {"Origin": "null"}),
        ]:
            refused = [client.get(url, headers=headers), client.post(f"{url}save", json=drop, headers=headers)]
            assert [(reply.status_code, server.token in reply.text) for reply in refused] == [(403, False)] * 2
        assert client.post(f"{server.url}save", content=json.dumps(drop)).status_code == 415  # as a form could send it
        assert client.post(f"{server.url}save", json=drop | {"action": "erase"}).status_code == 400
        assert client.get(f"{server.url}opb-report/..%2f..%2freport.py").status_code == 404
        assert server.server_address[0] == "127.0.0.1" and contents(ferry[1]) == before
        assert client.post(f"{server.url}save", json=drop).status_code == 200
        assert client.post(f"{server.url}save", json=drop).status_code == 409


def test_editing_in_chromium(server, ferry, chromium):
    from playwright.sync_api import expect

    page, problems, dataset = chromium.new_page(), [], ferry[1]
    page.on("pageerror", lambda error: problems.append(error))

    def drag(*corners):
        """Between two points of the page, given in the PDF's own points."""
        page.get_by_role("button", name="Whole page").click()
        sheet = page.locator(".sheet").bounding_box()
        for (x, y), press in zip(corners, (page.mouse.down, page.mouse.up), strict=True):
            page.mouse.move(sheet["x"] + sheet["width"] * x / 600, sheet["y"] + sheet["height"] * (1 - y / 800))
            press()

    def saved(choose):
        page.keyboard.press("a")
        choose()
        expect(page.locator(".preview .badge").first).to_be_visible()
        address = page.url
        page.get_by_role("button", name="Save").click()
        expect(page).not_to_have_url(address)
        expect(page.locator(".editor")).to_have_count(0)
        return list(gold_of(dataset).values())[-1]["args"]

    page.goto(f"{server.url}#view=review&show=everywhere")
    page.locator(".list a").click()
    page.get_by_role("button", name="Correct").press("Enter")
    page.get_by_role("textbox").fill("the old signal tower")
    expect(page.locator(".preview .verdict").first).to_contain_text("passcareful, hasty")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("careful 87.5 → 100.0")
    expect(page.locator("h1")).to_contain_text("tower")

    page.goto(f"{server.url}#view=test&page=ferry&test=ferry&system=careful")
    expect(page.locator("h1")).to_contain_text("inner harbour")
    assert saved(lambda: page.get_by_role("cell", name="250", exact=True).click()) == {
        "cell": {"text": "250"},
        "top_heading": {"text": "Child"},
        "left_heading": {"text": "Wick"},
    }
    assert saved(lambda: page.get_by_text("Child 3 of").select_text())["content"]["text"] == "Child 3 of the 😀 parish."
    assert saved(lambda: drag((40, 715), (400, 696)))["content"]["text"] == pdfs.PROSE[0]
    page.keyboard.press("a")
    drag((300, 400), (450, 200))
    expect(page.get_by_label("A right output")).to_have_value("region")
    page.get_by_label("Label", exact=False).last.select_option("figure")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_contain_text("figure")
    [place] = list(gold_of(dataset).values())[-1]["args"]["content"]["place"]
    assert place == pytest.approx([0.5, 0.5, 0.75, 0.75], abs=0.01)

    for key, done, tests in [("d", "Dropped", 8), ("u", "Undone", 9), ("c", "Confirmed", 9)]:
        page.wait_for_selector("main[aria-busy=false]")
        page.keyboard.press(key)
        expect(page.get_by_role("status")).to_contain_text(done)
        assert len(gold_of(dataset)) == tests
    page.close()
    assert problems == []


def test_the_report_and_a_review_in_firefox(server, ferry, firefox, tmp_path):
    main(["leaderboard", *map(str, ferry[0]), "--out", str(tmp_path / "out")])
    report = (tmp_path / "out/index.html").as_uri()
    firefox.open(report)
    assert firefox.text("h1") == server.review.board.statement[0]
    firefox.open(f"{report}#view=leaderboard&label=tag:eng")
    assert firefox.text(".eyebrow strong") == " · only English" and "careful leads hasty" in firefox.text("h1")
    firefox.open(f"{report}#view=test&page=ferry&test=fare&system=hasty&other=hostile")
    assert firefox.text(".output th mark") == "Child" and firefox.find(".box.place") and firefox.find(".side .verdict")
    seen = "(e) => (({x, y}) => e.contains(document.elementFromPoint(x + 3, y + 3)))(e.getBoundingClientRect())"
    assert firefox.evaluate(f"({seen})(document.querySelector('.output th mark'))")
    firefox.click("#next")
    assert firefox.text(".test .equations [mathcolor]") == "2"
    firefox.click("#next")
    assert firefox.find(".test bdi:dir(rtl)") and firefox.evaluate("window.wrappedJSObject?.ran ?? window.ran") is None

    firefox.open(f"{server.url}#view=test&page=ferry&test=typo")
    firefox.click("#correct")
    firefox.type(".editor textarea", "\ue010\ue003r\ue007")  # End, Backspace, r and Enter
    assert (
        firefox.find(".test .badge.pass")
        and gold_of(ferry[1])["typo"]["args"] == wanting("the old signal tower")["args"]
    )
