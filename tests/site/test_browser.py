"""The static report in headless Chromium, opened from disk."""

import copy
import itertools
import json
import math
import re

import pytest
from analysis.made_up_runs import WORDS, add_estimates, make_dataset, make_run, write_site

from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.analysis.verdicts import Verdicts
from opb.cli import main
from opb.site.report import write_report

expect = pytest.importorskip("playwright.sync_api").expect
OWN_FILE = re.compile(r"file:.*/out/(index\.html.*|opb-report/.*\.(js|css|webp))")
HOSTILE = "</script><b>"


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    """`printed` wins overall, and `penman` and its twin on handwriting. `plain` gives no boxes."""
    folder = tmp_path_factory.mktemp("site")
    dataset = make_dataset(folder / "harbour", pages=60)
    runs = {
        "printed": (lambda page: WORDS[page % 3 > 0 : 3 + bool(page)], 1.5),
        "penman": (lambda page: WORDS[: 1 + (page % 7 == 0)], 10),
        "twin": (lambda page: WORDS[: 1 + (page % 7 == 0)], 10),
        "careless": (lambda page: ["nothing"], 4),
        "plain": (lambda page: WORDS[page % 2 : 3], 0),
    }
    for name, (words, price) in runs.items():
        file = make_run(folder / name, dataset, words, blocks=name != "plain") / "unit_tests/summary.json"
        facts = {"usd_per_1000_pages": price, "latency": 1 / (price or 1)}
        file.write_text(json.dumps(json.loads(file.read_text()) | facts))
    make_run(folder / "ungraded", dataset, graded=False)
    cohort = grade_field(Field([folder / name for name in [*runs, "ungraded"]]))
    names = [name.replace("careless", HOSTILE) for name in cohort.names()]
    cohort.names = lambda: names
    board = rank(cohort)
    board.systems[2].made_tests = True
    write_report(cohort, board, folder / "out", math.inf)
    return folder, cohort


@pytest.fixture(scope="module")
def ferry(tmp_path_factory, make_ferry):
    folder = tmp_path_factory.mktemp("ferry")
    runs, dataset = make_ferry(folder)
    main(["leaderboard", *map(str, runs), "--dataset", str(dataset), "--out", str(folder / "out")])
    return folder / "out"


@pytest.fixture(scope="module")
def tab(chromium):
    page = chromium.new_page(offline=True)
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.on("request", lambda request: OWN_FILE.fullmatch(request.url) or page.problems.append(request.url))
    yield page
    page.close()


@pytest.fixture
def visit(tab, harbour):
    """Every test also checks that nothing went wrong, and that only the report's own files were asked for."""

    def visit(address="", out=harbour[0] / "out", size=(1280, 720)):
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(f"{(out / 'index.html').as_uri()}?{next(VISITS)}#{address}")
        tab.wait_for_selector("main[aria-busy=false]")
        return tab

    tab.problems.clear()
    yield visit
    assert tab.problems == []


VISITS = itertools.count()  # so that each loads the report anew


def systems(page):
    return page.get_by_role("region", name="Leaderboard").first.locator("tbody th a")


def test_the_first_view_gives_the_answer(visit, harbour):
    page, board = visit(), rank(harbour[1])
    expect(page.locator(".answer h1, .answer .lead")).to_have_text(board.statement)
    expect(systems(page)).to_have_text(["printed", "penman", "twin", HOSTILE])
    first = page.get_by_role("region", name="Leaderboard").first
    expect(first.locator(".tier")).to_have_text(["1", "2", "2", "3"])
    expect(first.locator(".gap a").first).to_have_text(f"{100 * board.systems[1].gap.gap:.1f}")
    expect(first.locator("th:has(.star)")).to_contain_text("twin")
    assert not {"Weights", "Size", "Refusals"} & set(first.locator("thead th").all_inner_texts())
    expect(page.locator("section", has_text="Not ranked")).to_contain_text("ungraded")
    page.get_by_text("Languages, suites").click()
    expect(page.locator("[id='chip-tag:deu']")).to_contain_text("German")

    headline = first.locator(".standing a").first
    score = headline.inner_text()
    headline.click()
    expect(page.locator("h1")).to_contain_text(f"printed scores {score}")
    expect(page.locator(".kind strong")).to_have_text([f"{100 - float(score):.1f} points"])


def test_sorting_and_reranking_by_keyboard(visit):
    page = visit()
    for order in (["printed", HOSTILE, "penman", "twin"], ["penman", "twin", HOSTILE, "printed"]):
        page.get_by_role("button", name="USD").first.press("Enter")
        expect(systems(page)).to_have_text(order)
    page = visit("sort=-layout")
    page.get_by_role("button", name="handwriting").press("Enter")  # which has no layout test, and so no such column
    expect(systems(page)).to_have_text(["penman", "twin", "plain", "printed", HOSTILE])
    expect(page.get_by_role("button", name="handwriting")).to_be_focused()
    expect(page.locator("h1")).to_have_text("penman and twin tie at 100.0.")
    heat = page.get_by_role("region", name="Hard kinds of page").locator("tr", has_text="printed")
    expect(heat.locator("td")).to_have_text(["33.3", "33.3"])  # on all tests, its tables have 66.7


@pytest.mark.parametrize("label", ["suite:forms", "tag:table"])
def test_chosen_tags_are_ranked_as_python_ranks_them(visit, harbour, label):
    cohort, whole = copy.copy(harbour[1]), harbour[1].verdicts
    chosen = whole.select(label)
    cohort.verdicts = Verdicts(whole.table.filter(chosen), whole.passed[:, chosen], whole.counted[:, chosen])
    board, found = rank(cohort), visit(f"label={label}").evaluate("rankingOf(readAddress())")
    for ours, theirs in zip(found["systems"], board.systems, strict=True):
        assert [ours[key] for key in ("name", "ranked_by", "rank", "tier")] == [
            theirs.name,
            theirs.ranked_by,
            theirs.rank,
            theirs.tier,
        ]
        for estimate, wanted, value in [(ours["standing"], theirs.standing, "score"), (ours["gap"], theirs.gap, "gap")]:
            assert bool(estimate) == bool(wanted)
            if wanted:
                assert estimate[value] == pytest.approx(getattr(wanted, value))
                assert (estimate["low"], estimate["high"]) == pytest.approx((wanted.low, wanted.high), abs=0.015)
    ours, theirs = ([re.sub(r"\(.*\)", "", text) for text in each] for each in (found["statement"], board.statement))
    assert ours == [text for text in theirs if not text.startswith("Its lead")]


def test_every_dot_has_its_name_and_opens_its_own_system(visit):
    page = visit()
    chart = page.get_by_role("group", name="against price")
    expect(chart.locator(".name")).to_have_text(["printed", "penman", "twin", HOSTILE])
    expect(chart.locator(".best .name")).to_have_text(["printed"])
    for place, name in [(1, "penman"), (2, "twin")]:  # which have the same score and price
        chart.locator("circle").nth(place).scroll_into_view_if_needed()
        down = page.evaluate("scrollY")
        chart.locator("circle").nth(place).click()
        expect(page.locator("h1")).to_contain_text(name)
        page.go_back()
        expect(chart).to_be_visible()
        assert page.evaluate("scrollY") == down > 0


def test_from_a_number_to_its_failures_side_by_side(visit):
    page = visit()
    page.get_by_role("region", name="Hard kinds of page").get_by_role("link", name="33.3").click()
    expect(page.locator(".lead")).to_contain_text("printed scores 33.3 here: 20 of 60 tests passed")
    page.locator(".list a").first.click()
    expect(page).to_have_url(re.compile("page=p01&test=anchor"))
    page.get_by_label("Beside").select_option("penman")
    expect(page.locator(".output")).to_have_text(["berth capstan davit", "anchor"])
    expect(page.locator(".test .badge")).to_have_text(["fail", "pass"])
    x, y = (page.locator("#next").bounding_box()[edge] + 5 for edge in "xy")
    for name in ("p02", "p04"):
        page.mouse.click(x, y)
        expect(page.locator(".eyebrow a")).to_have_text(name)
    page.keyboard.press("k")
    expect(page.locator(".eyebrow a")).to_have_text("p02")


def test_lists_filter_and_search(visit):
    page = visit("view=tests&system=printed&other=penman&show=flipped")
    page.get_by_label("Beside").select_option("")
    expect(page.locator(".toolbar .note")).to_have_text("1 to 40 of 41")
    page.get_by_role("searchbox").fill("DAVIT")
    page.keyboard.press("Enter")
    expect(page.locator(".list small")).to_have_text(["p00 · text is there"])
    expect(visit("view=tests&show=all&family=layout&q=p07").locator(".list .wanted")).to_contain_text(["Title"])
    expect(visit("view=pages&q=d29").locator(".list .wanted")).to_have_text(["p58", "p59"])  # by their document
    page = visit("view=search&q=davit")
    expect(page.locator("h2")).to_have_text(["Pages: 0", "Tests: 60", "Outputs"])
    page.locator(".lazy").scroll_into_view_if_needed()
    page.locator(".lazy .list a").first.click()
    expect(page.locator("h1")).to_have_text("p01")
    expect(page.locator(".output mark")).to_have_text(["davit"])
    expect(page.locator(".panes .note").first).to_have_text("unit tests 80.0 (4 of 5 tests passed)")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("view=test&page=p01&test=4", 'no test "4"'),
        ("view=page&page=gone", 'no page "gone"'),
        ("view=tests&system=gone", 'no parser "gone"'),
    ],
)
def test_an_unknown_id_says_so(visit, address, message):
    expect(visit(address).get_by_role("alert")).to_contain_text(message)


def test_the_place_and_the_blocks_lie_on_the_picture(visit):
    page = visit("view=test&page=p00&test=kind")
    sheet = page.locator(".sheet img").bounding_box()
    for kind in ("place", "block"):
        box = page.locator(f".box.{kind}").bounding_box()
        corner = ((box["x"] - sheet["x"]) / sheet["width"], (box["y"] - sheet["y"]) / sheet["height"])
        assert corner == pytest.approx((0.1, 0.2), abs=0.005)
    page.keyboard.press("+")
    assert page.locator(".sheet img").bounding_box()["width"] > 1.3 * sheet["width"]


@pytest.mark.parametrize("size", [(1280, 720), (360, 700)])
def test_a_failure_is_seen_at_a_glance(visit, ferry, size):
    page = visit("view=test&page=ferry&test=fare&system=hasty", ferry, size)
    expect(page.locator(".output th mark")).to_have_text("Child")  # the wrong heading, of the many with this text
    expect(page.locator(".output mark, .box.place")).to_have_count(4)
    for seen in page.locator("h1, .output mark, .box.place").all():
        expect(seen).to_be_in_viewport(ratio=0.9)
    cell, heading, left = (place.bounding_box() for place in page.locator(".box.place").all()[:3])
    assert sorted([abs(cell["x"] - other["x"]) < 3 for other in (heading, left)]) == [False, True]
    assert sorted([abs(cell["y"] - other["y"]) < 3 for other in (heading, left)]) == [False, True]
    page.get_by_role("button", name="Source").click()
    expect(page.locator(".output pre mark")).to_have_text("Child")
    assert page.locator(".output mark").evaluate("(mark) => mark.previousSibling.data").endswith("|Port|")


def test_equations_are_typeset_and_arabic_is_set_apart(visit, ferry):
    page = visit("view=test&page=ferry&test=speed&system=hasty", ferry)
    expect(page.locator(".test math [mathcolor]")).to_have_text(["2", "3"])
    expect(page.locator(".output mark mfrac")).to_have_count(1)
    page.keyboard.press("j")
    expect(page.locator(".test bdi").first).to_have_css("direction", "rtl")
    assert not re.search("[\u0600-\u06ff]", re.sub("<bdi>.*?</bdi>", "", page.locator(".test").inner_html()))
    page.get_by_role("button", name="Source").click()
    expect(page.locator(".output pre mark")).to_have_css("direction", "rtl")


def test_the_test_that_all_fail_is_there_to_review(visit, ferry):
    page = visit("view=review&show=everywhere", ferry)
    expect(page.locator(".list .wanted")).to_contain_text(["towel"])
    expect(page.locator(".list .verdict b")).to_have_text(["careful", "hasty", "hostile"])
    expect(page.locator("main code")).to_have_text("opb review careful hasty hostile")
    assert not list(ferry.rglob("editor.js"))


def test_an_output_is_rendered_but_never_runs_or_loads(visit, ferry):
    page = visit("view=test&page=ferry&test=fare&system=hostile", ferry)
    output = page.locator(".output")
    expect(output.locator("mfrac")).to_have_count(1)
    expect(output).to_contain_text("cost $40 to $55")
    output.locator("td[colspan='2']").click()
    assert output.locator("script, img, svg, iframe, a, link, style, meta, [id], [onclick], [background]").count() == 0
    expect(output.locator("mark", has_text="own")).to_have_count(0)
    page.get_by_role("button", name="Source").click()
    expect(output).to_contain_text("<script>window.ran = 1</script>")
    assert page.evaluate("window.ran") is None


def test_a_phone_needs_no_sideways_scrolling(visit):
    page = visit(size=(360, 700))
    for view in ("leaderboard", "system", "tests", "pages", "page&page=p00", "review", "search&q=p0"):
        page.evaluate("(view) => (history.pushState(null, '', `#view=${view}`), show())", view)
        assert page.get_by_role("alert").count() == 0 and page.evaluate("document.documentElement.scrollWidth") == 360


def test_checkpoints_stand_in_order_and_untested_pages_by_their_estimates(visit, tmp_path, monkeypatch):
    dataset = make_dataset(tmp_path / "untested", pages=2, tested=False)
    runs = [make_run(tmp_path / f"step-{step}", dataset) for step in (1000, 500)]
    for run, scores in zip(runs, ([0.9, 0.5], [0.1, 0.2]), strict=True):
        add_estimates(run, scores, monkeypatch)
    write_site(runs, tmp_path / "out")
    page = visit(out=tmp_path / "out")
    expect(page.locator("h2").first).to_contain_text("an estimate")
    expect(page.get_by_role("group", name="run by run").locator(".name")).to_have_text(["step-500", "step-1000"])
    page.get_by_role("link", name="70.0").first.click()
    expect(page.locator(".wanted")).to_have_text(["p01", "p00"])


def test_an_official_scorer_shows_its_pairs_without_page_files(visit, tmp_path):
    table = "<table><tr><td>Oban</td><td>{}</td></tr><tr><td>Wick</td><td>250</td></tr></table>"
    blocks = [
        {"category_type": "text_block", "text": "The ferry left the inner harbour at seven."},
        {"category_type": "equation_isolated", "latex": "$$a+b^2$$"},
        {"category_type": "table", "html": table.format(500)},
    ]
    blocks = [
        block | {"order": i, "anno_id": i, "poly": [1, i, 9, i, 9, i + 1, 1, i + 1]}
        for i, block in enumerate(blocks, 1)
    ]
    about = {"image_path": "ferry.png", "width": 10, "height": 10, "page_attribute": {"language": "english"}}
    (tmp_path / "gold.json").write_text(
        json.dumps([{"layout_dets": blocks, "page_info": about, "extra": {"relation": []}}])
    )
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/ferry.md").write_text(
        f"The ferry left the outer harbour at seven.\n\n$$a + b^{{3}}$$\n\n{table.format(600)}"
    )
    main(
        [
            "leaderboard",
            str(tmp_path / "mine"),
            "--dataset",
            str(tmp_path / "gold.json"),
            "--out",
            str(tmp_path / "out"),
        ]
    )
    page = visit("view=system", tmp_path / "out")
    score = json.loads((tmp_path / "out/leaderboard.json").read_text())["systems"][0]["scores"]["headline"]["score"]
    parts = [float(text) for text in page.locator(".part strong").all_inner_texts()]
    assert 0.5 < score < 1 and sum(parts) / len(parts) == pytest.approx(100 * score, abs=0.06)
    page = visit("view=test&page=ferry&test=ferry_text_edit", tmp_path / "out")
    expect(page.locator(".pair mark")).to_have_text(["inner", "outer"])
    page = visit("view=test&page=ferry&test=ferry_table_teds", tmp_path / "out")
    expect(page.locator(".pair .differs")).to_have_text(["500", "600"])
    page = visit("view=test&page=ferry&test=ferry_formula_cdm", tmp_path / "out")
    expect(page.locator(".pair math .differs")).to_have_text(["2", "3"])
    expect(visit("view=tests&scorer=unit_tests", tmp_path / "out").locator(".list")).to_contain_text("500")
