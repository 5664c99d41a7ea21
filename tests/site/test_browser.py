"""The report in headless Chromium, opened from disk."""

import json
import re
import shutil

import pytest
from analysis.made_up_runs import WORDS, add_estimates, make_dataset, make_run, write_site

from opb.analysis.results import intervals

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

UNTRUSTED = """</script><script>window.ran = 1</script><img src="never.png" onerror="window.ran = 1" alt="a seal">
<img srcset="never.png"><svg onload="window.ran = 1"></svg><iframe srcdoc="<script>parent.ran = 1</script>"></iframe>
<a href="javascript:window.ran = 1" id="next">link</a><link rel="stylesheet" href="never.css">
<style>body { display: none }</style><meta http-equiv="refresh" content="0; url=never.html">
<table background="never.png"><tr><td colspan="2" onclick="window.ran = 1">cell</td></tr></table>
<p>$\\frac{a}{b}$ and $\\href{javascript:x}{y}$ cost $40 to $55</p>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`printed` wins overall and `penman` on handwriting. Nobody reads `davit` on the first page."""
    folder = tmp_path_factory.mktemp("site")
    dataset = make_dataset(folder / "harbour", pages=60)
    runs = {
        "printed": (lambda page: WORDS[page % 3 > 0 : 3 + bool(page)], 1.5),
        "penman": (lambda page: WORDS[:1], 10),
        "careless": (lambda page: [UNTRUSTED], 4),
    }
    for name, (words, price) in runs.items():
        file = make_run(folder / name, dataset, words) / "unit_tests/summary.json"
        facts = {"usd_per_1000_pages": price, "latency": 1 / price, "system": name.replace("careless", "</script><b>")}
        file.write_text(json.dumps(json.loads(file.read_text()) | facts))
    write_site([folder / name for name in runs], folder / "out")
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def visit(browser, folder):
    """Every test also checks that nothing went wrong, and that only the report's own files were asked for."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: OWN_FILE.fullmatch(request.url) or problems.append(request.url))

    def visit(address="", out=folder / "out"):
        page.goto(f"{(out / 'index.html').as_uri()}#{address}")
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield visit
    page.close()
    assert problems == []


OWN_FILE = re.compile(r"file:.*/out/(index\.html.*|opb-report/.*\.(js|css|webp))")


def systems(page):
    return page.get_by_role("region", name="Leaderboard").locator("tbody th")


def test_sorting_and_reranking_by_keyboard(visit):
    page = visit()
    expect(systems(page)).to_have_text(["1printed", "2penman", "3</script><b>"])
    for order in (["printed", "<b>", "penman"], ["penman", "<b>", "printed"]):
        page.get_by_role("button", name="USD").press("Enter")
        expect(systems(page)).to_contain_text(order)
    page = visit()
    page.get_by_role("button", name="handwriting").press("Enter")
    expect(systems(page)).to_have_text(["1penman", "2printed", "3</script><b>"])
    expect(page.get_by_role("button", name="handwriting")).to_be_focused()


def test_the_browser_gives_the_intervals_that_python_does(visit, folder):
    page = visit("label=tag:table&label=suite:forms")
    expected = intervals(folder / "printed", ["table+forms"])["slices"]["table+forms"]
    found = page.evaluate("rerank(readAddress()).find((system) => system.name === 'printed').scores.mine")
    assert (found["score"], found["tests"], found["thin"]) == (pytest.approx(expected.score), 60, expected.thin)
    assert (found["low"], found["high"]) == pytest.approx((expected.low, expected.high), abs=0.02)


def test_the_frontier_leaves_out_what_is_both_worse_and_dearer(visit):
    page = visit()
    expect(page.get_by_role("group", name="against price").locator(".best .name")).to_have_text(["printed"])
    expect(page.get_by_role("group", name="against latency").locator(".best .name")).to_have_text(["penman", "printed"])


def test_from_a_number_to_its_failures_side_by_side(visit):
    page = visit()
    page.get_by_role("region", name="Hard slices").get_by_role("link", name="33.3").click()
    expect(page.locator(".lead")).to_have_text("printed passes 33.3% of 60 tests")
    page.locator(".list a").first.click()
    expect(page.locator("h1")).to_have_text("p01")
    expect(page.locator(".test .wanted")).to_contain_text("anchor")
    page.get_by_label("Beside").select_option("penman")
    expect(page.locator(".output")).to_have_text(["berth capstan davit", "anchor"])
    expect(page.locator(".test .verdict .badge")).to_have_text(["fail", "pass"])
    expect(page.locator(".output mark")).to_have_text(["anchor"])
    page.locator("h1").click()
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("p02")


def test_the_place_and_the_blocks_lie_on_the_picture(visit):
    page = visit("view=page&test=4")
    expect(page.locator(".sheet img")).to_have_js_property("naturalWidth", 60)
    sheet = page.locator(".sheet img").bounding_box()
    for kind in ("place", "side0"):
        box = page.locator(f".box.{kind}").bounding_box()
        corner = ((box["x"] - sheet["x"]) / sheet["width"], (box["y"] - sheet["y"]) / sheet["height"])
        assert corner == pytest.approx((0.1, 0.2), abs=0.005)


def test_suspects_are_the_tests_that_all_fail(visit):
    expect(visit("view=tests&show=suspects").locator(".list small")).to_have_text(["p00 · davit"])


def test_an_output_is_rendered_but_never_runs_or_loads(visit):
    page = visit("view=page&page=55&system=</script><b>")
    output = page.locator(".output")
    expect(output.locator("mfrac")).to_have_count(1)
    expect(output).to_contain_text("cost $40 to $55")
    output.locator("td[colspan='2']").click()
    assert not re.search(
        r"<(script|img|svg|iframe|a|link|style|meta)\b| (on\w+|href|id|background)=", output.inner_html()
    )
    assert page.evaluate("window.ran") is None
    page.get_by_role("button", name="Source").click()
    expect(output).to_contain_text("<script>window.ran = 1</script>")


@pytest.mark.parametrize("address", ["", "view=tests", "view=page&test=4&other=penman"])
def test_a_phone_needs_no_sideways_scrolling(visit, address):
    page = visit(address)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_dataset_without_tests_shows_its_estimates(visit, tmp_path, monkeypatch):
    run = make_run(tmp_path / "mine", make_dataset(tmp_path / "untested", pages=2, tested=False))
    add_estimates(run, [0.9, 0.5], monkeypatch)
    write_site([run], tmp_path / "out")
    page = visit(out=tmp_path / "out")
    expect(page.locator("h2").first).to_contain_text("an estimate")
    page.get_by_role("link", name="70.0").first.click()
    expect(page.locator(".wanted")).to_have_text(["p01", "p00"])
