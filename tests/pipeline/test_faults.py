"""A failure counts against a page only if it is that page's, and the budget holds whatever is lost."""

import errno
import json
import os
import random
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from pipeline.support import TEXT, Shell, completion, draw_page, make_dataset, wait_until

import opb as api
from opb.inference.call import Call
from opb.runs.records import Entry
from opb.systems import catalog

NOVEL = (400, {"error": {"message": "Computer says no"}})
LOST = (504, {})


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("opb.pipeline.steps.ensure_report", lambda *_, **__: None)


def failed_pages():
    records = (json.loads(file.read_text()) for file in Path("runs/current/records").iterdir())
    return {record["page_id"] for record in records if record["error"]}


@pytest.mark.parametrize(("answered", "refusal"), [(0, NOVEL), (19, NOVEL), (3, (200, {"detail": "Computer says no"}))])
def test_a_refusal_of_everything_stops_the_run_wherever_it_begins(opb, paid, server, tmp_path, answered, refusal):
    run = ["run", *paid, f"dataset.path={make_dataset(tmp_path / 'more', 20)}", "workers=1", "budget_usd=9"]
    server.script = lambda n: completion() if n <= answered else refusal
    assert "Computer says no" in opb(*run, fails=True)
    assert server.calls <= answered + 7 and not failed_pages()
    before, server.script = server.calls, lambda n: completion()
    opb(*run)
    assert (opb.summary()["coverage"], server.calls - before) == (1, 20 - answered)


def test_a_refusal_that_passes_fails_no_page(opb, paid, server):
    server.script = lambda n: NOVEL if n in (2, 3) else completion()
    opb("run", *paid, "workers=1")
    assert opb.summary()["coverage"] == 1


def test_the_last_page_counts_once_a_test_page_has_been_read(opb, paid, server):
    server.script = lambda n: NOVEL if n in (6, 8) else completion()
    for _ in range(2):
        opb("run", *paid, "workers=1")
    assert (failed_pages(), server.calls, max(server.bought.values())) == ({"p5"}, 8, 1)


@pytest.mark.parametrize("seed", range(6))
def test_just_the_pages_that_a_parser_fails_count_against_it(opb, tmp_path, seed):
    chance = random.Random(seed)
    start = chance.choice([0, 5, 16])
    bad = {f"p{number}" for number in [*range(start, start + 8), *chance.sample(range(24), 3)]}
    result = api.run(lambda page: 1 / (page.stem not in bad) and TEXT, make_dataset(tmp_path / "more", 24))
    assert failed_pages() == bad and result.summary["complete"]


def test_a_model_that_refuses_every_page_but_reads_a_test_page_scores_0(opb, paid, server):
    server.script = lambda n: completion(None, "content_filter") if n <= 4 else completion()
    for _ in range(2):
        opb("run", *paid, "rows.limit=4")
    assert (opb.summary()["refusals"], server.calls) == (4, 5)


@pytest.mark.parametrize("message", ["Quota exceeded, limit: 0", "No."])
def test_a_429_that_lasts_stops_the_run(opb, paid, server, monkeypatch, message):
    monkeypatch.setattr("opb.inference.throttle.PATIENCE_AT_FIRST", 0.1)
    server.script = lambda n: (429, {"error": {"message": message}})
    assert message in opb("run", *paid, fails=True)
    assert not failed_pages()


def test_a_full_disk_stops_the_run(opb, dataset):
    def parse(page):
        if page.stem == "p2":
            raise OSError(errno.ENOSPC, "No space left on device")
        return TEXT

    with pytest.raises(api.OpbError, match="No space left"):
        api.run(parse, dataset)
    assert not failed_pages()


def test_what_a_program_wrote_to_a_full_disk_is_no_answer(dataset, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(api.OpbError, match="No space left"):
        catalog.system("command", command="true").ask(dataset / "pages/p0.png", Call("page", Entry("0" * 64), 60))


@pytest.mark.parametrize("seed", range(4))
def test_what_is_billed_stays_under_the_ceiling_and_within_what_is_reported(opb, paid, server, tmp_path, capsys, seed):
    worst, bills, chance = catalog.system("gemini").worst_case("html"), [], random.Random(seed)
    fates = [chance.choice(["lost", "loop", "silent", "fine", "fine", "fine"]) for _ in range(99)]

    def script(n):
        bills.append(0.01 if fates[n] == "fine" else worst)
        status, body = completion(cost=0.01 if fates[n] == "fine" else worst)
        return {"lost": LOST, "silent": (status, body | {"usage": None})}.get(fates[n], (status, body))

    server.script = script
    assert "ceiling" in opb("run", *paid, f"dataset.path={make_dataset(tmp_path / 'more', 30)}", fails=True)
    reported = [float(word[1:]) for word in capsys.readouterr().err.splitlines()[-1].split() if word[0] == "$"]
    assert reported[0] - 0.01 <= sum(bills) <= min(1, sum(reported) + 0.01)


def test_calls_that_were_all_lost_fail_no_page(opb, paid, server):
    server.script = lambda n: LOST
    assert "HTTP 504" in opb("run", *paid, fails=True)
    server.script = lambda n: completion()
    opb("run", *paid)
    assert opb.summary()["coverage"] == 1 and 0.5 < opb.summary()["maybe_billed_usd"] <= 1


def test_closing_the_terminal_buys_nothing_twice(opb, paid, server):
    release = server.hold_after(0)
    process = Shell(".").start("opb", "run", *paid, "budget_usd=9")
    wait_until(lambda: server.calls == 6)
    process.stdout.close()
    for _ in range(2):
        os.killpg(process.pid, signal.SIGHUP)
        time.sleep(0.6)
    release.set()
    process.wait(60)
    opb("run", *paid)
    assert server.calls == 6


def test_predict_refuses_an_unknown_price(opb, paid, server, dataset):
    command = ["predict", "--system", "gemini", "--page", dataset / "pages/p0.png", "--outputs", "html"]
    command += ["--options", json.dumps({"base_url": server.url, "model": "other"})]
    assert "--allow-unknown-price" in opb(*command, fails=True) and server.calls == 0
    opb(*command, "--allow-unknown-price")
    opb(*command)
    assert server.calls == 1


def test_stored_answers_give_the_estimate(opb, paid, server, tmp_path):
    assert "estimated cost $0.06" in opb("run", *paid, "rows.limit=2")
    assert "estimated cost $0.04, going by 2 stored answers" in opb("run", *paid)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("claude-opus-5.5", 53.69),
        ("claude-sonnet-5.5", 58.82),
        ("gemini", 55.32),
        ("llamaparse", 31.25),
        ("extend", 27),
    ],
)
def test_estimates_are_near_the_published_costs(name, published):
    system = catalog.system(name)
    assert 1000 * sum(map(system.estimate, system.requests(system.gives()))) == pytest.approx(published, rel=0.02)


@pytest.mark.parametrize("edited", ["p1", "p2"])
def test_a_page_edited_during_the_run_gets_no_answer_under_its_old_key(opb, paid, server, dataset, edited):
    file = dataset / f"pages/{edited}.png"
    original = file.read_bytes()
    server.script = lambda n: draw_page(file, 99) or completion("<p>another page</p>") if n == 2 else completion()
    assert f"{edited}.png changed during the run" in opb("run", *paid, "workers=1", fails=True)
    file.write_bytes(original)
    opb("run", *paid)
    assert TEXT in Path(f"runs/current/predictions/{edited}.json").read_text()
