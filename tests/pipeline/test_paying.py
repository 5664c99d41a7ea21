"""Never twice, never over the ceiling, and nothing lost."""

import io
import json
import os
import shutil
import threading
import time
from pathlib import Path

import pytest
from pipeline.support import KEY, ChatServer, completion, draw_page, make_dataset

from opb.systems import catalog
from opb.systems.chat.system import Chat


def records():
    return {file.stem: json.loads(file.read_text()) for file in Path("runs/current/records").iterdir()}


def entries():
    return sorted(Path(os.environ["OPB_STORE"]).glob("??/*.json"))


def test_widening_and_incidental_settings_buy_only_new_pages(opb, paid, server, monkeypatch):
    assert "2 pages, 0 already answered" in opb("run", *paid, "rows.sample=2")
    assert "6 pages, 2 already answered" in opb("run", *paid)
    monkeypatch.delenv("GEMINI_API_KEY")
    opb("run", *paid, "workers=3", "timeout=7", "system.price.input=99", "budget_usd=0")
    assert server.calls == 6
    assert opb.summary()["headline"] == 0.5
    assert opb.summary()["cost_usd"] == pytest.approx(0.06)


def test_another_model_or_endpoint_is_another_answer(opb, paid, server):
    opb("run", *paid, "rows.limit=1")
    opb("run", *paid, "rows.limit=1", "system.model=other", "allow_unknown_price=true")
    with ChatServer() as stand_in:
        opb("run", *paid, "rows.limit=1", f"system.base_url={stand_in.url}")
        stand_in.shutdown()
    assert (server.calls, stand_in.calls) == (2, 1)
    assert len(list(Path("runs").glob("gemini-*"))) == 3


def test_replacing_one_page_buys_one_page(opb, paid, server, dataset):
    opb("run", *paid)
    before = opb.summary()
    draw_page(dataset / "pages/p3.png", 99)
    assert "pages were replaced" in opb("regrade", Path("runs", before["run"]), fails=True)
    opb("resume", Path("runs", before["run"]))
    opb("run", *paid)
    assert (server.calls, len(list(Path("runs").glob("gemini-*")))) == (7, 2)
    assert opb.summary()["benchmark_version"] != before["benchmark_version"]


def test_a_fix_to_reading_is_free(opb, paid, server, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Chat, "read", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in opb("run", *paid, fails=True)
    opb("run", *paid)
    assert (opb.summary()["coverage"], server.calls) == (1, 6)


def test_a_lost_store_is_refilled_from_kept_runs(opb, paid, server):
    opb("run", *paid, "rows.sample=4")
    shutil.rmtree(os.environ["OPB_STORE"])
    shutil.rmtree("runs/current")
    opb("run", *paid)
    assert server.calls == 6


def test_a_damaged_entry_is_named_and_costs_one_page(opb, paid, server, capsys):
    opb("run", *paid)
    shutil.rmtree("runs")
    entries()[0].write_text('{"key": "')
    damaged = entries()[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stderr", said := io.StringIO())
        opb("run", *paid)
    assert f"{damaged}: damaged" in said.getvalue()
    assert server.calls == 7


def test_a_full_disk_stops_the_run_before_it_buys(opb, paid, server, monkeypatch):
    monkeypatch.setattr("opb.inference.store.MIN_FREE_BYTES", 10**18)
    assert "the disk is full" in opb("run", *paid, fails=True)
    assert server.calls == 0


def test_an_estimate_over_the_budget_is_refused_before_any_call(opb, paid, server):
    assert "set budget_usd=0.51" in opb("run", *paid, "budget_usd=0.1", fails=True)
    assert "one call may cost $0.25" in opb("run", *paid, "budget_usd=0.2", fails=True)
    assert "allow_unknown_price=true" in opb("run", *paid, "system.model=other", fails=True)
    assert server.calls == 0


@pytest.mark.parametrize(("reply", "calls"), [("y\n", 6), ("\n", 0)])
def test_a_person_at_a_terminal_is_asked(opb, paid, server, monkeypatch, reply, calls):
    monkeypatch.setattr("sys.stdin", terminal := io.StringIO(reply))
    terminal.isatty = lambda: True
    opb("run", *paid, "budget_usd=0.01", fails=not calls)
    assert server.calls == calls


def test_a_run_stops_under_its_ceiling_and_resumes(opb, paid, server):
    server.script = lambda n: completion(cost=0.3)  # ten times the estimate
    assert "stopped at the ceiling" in opb("run", *paid, fails=True)
    assert server.calls == 3
    assert "3 of 6 pages have no answer" in opb("grade", "runs/current", fails=True)
    opb("grade", "runs/current", "--partial")
    assert (opb.summary()["complete"], opb.summary()["failed"]["no_answer"]) == (False, 3)
    opb("resume", "runs/current")
    assert (server.calls, opb.summary()["complete"]) == (6, True)


@pytest.mark.parametrize("status", [401, 500, 502, 503, 504])
def test_a_refused_key_or_a_dead_service_fails_no_page(opb, paid, server, status):
    server.script = lambda n: (status, {"error": {"message": f"no luck with {KEY}"}})
    assert KEY not in opb("run", *paid, fails=True)
    assert records() == {}
    server.script = lambda n: completion()
    opb("run", *paid)
    assert opb.summary()["coverage"] == 1


@pytest.mark.parametrize(("status", "body"), [(502, {"error": "upstream"}), (520, "Unknown"), (500, "Server Error")])
def test_a_gateways_error_may_hide_a_bill_and_counts_towards_the_ceiling(opb, paid, server, status, body):
    server.script = lambda n: (status, body)
    said = opb("run", *paid, fails=True)
    assert "stopped at the ceiling" in said and f"HTTP {status}" in said
    assert 0 < server.calls * catalog.system("gemini").worst_case("html") <= 1


def test_a_gateway_that_is_down_for_a_while_fails_no_page(opb, paid, server):
    server.script = lambda n: (502, "Bad Gateway") if 2 <= n <= 11 else completion()
    opb("run", *paid, "workers=1", "budget_usd=10")
    assert opb.summary()["coverage"] == 1
    assert opb.summary()["maybe_billed_usd"] == pytest.approx(
        10 * catalog.system("gemini").worst_case("html"), abs=1e-5
    )


def test_a_closed_port_fails_no_page(opb, paid, server):
    server.shutdown()
    server.server_close()
    assert "down" in opb("run", *paid, "rows.limit=1", fails=True)
    assert records() == {}


def test_only_failures_that_may_pass_are_asked_again(opb, paid, server):
    replies = {1: completion(None, "content_filter"), 2: completion("<p>har", "length")}
    replies |= dict.fromkeys([*range(3, 8), *range(11, 16)], (500, {"error": {"message": f"oops {KEY}"}}))
    server.script = lambda n: replies.get(n) or completion()  # p2 fails before the others are answered, and after
    opb("run", *paid, "workers=1")
    causes = {page: record["error"]["cause"] for page, record in records().items() if record["error"]}
    assert causes == {"p0": "refusal", "p1": "cut", "p2": "outage"}
    assert records()["p0"]["cost_usd"] == 0.01
    assert opb.summary()["refusals"] == 1
    (kept,) = Path("runs").glob("gemini-*")
    opb("resume", kept)
    assert server.calls == 15
    opb("resume", kept, "--retry-failed")
    opb("run", *paid)
    assert server.calls == 16
    assert opb.summary(kept.name)["failed"] == {"system": 1, "unusable": 1, "no_answer": 0, "not_scored": 0}
    written = [
        file for folder in ("runs", os.environ["OPB_STORE"]) for file in Path(folder).rglob("*") if file.is_file()
    ]
    assert [file for file in written if KEY.encode() in file.read_bytes()] == []


def test_a_timeout_is_recorded_with_a_cost_and_not_bought_again_unasked(opb, paid, server):
    release = server.hold_after(1)
    opb("run", *paid, "rows.limit=2", "workers=1", "timeout=2")
    release.set()
    assert records()["p1"]["error"]["cause"] == "timeout"
    assert records()["p1"]["maybe_billed_usd"] > 0
    assert server.calls == 2
    assert "`rows` is not as it was" in opb("resume", "runs/current", "--set", "rows.limit=3", fails=True)
    opb("resume", "runs/current", "--retry-failed", "--set", "timeout=60")
    assert (server.calls, opb.summary()["coverage"]) == (3, 1)


def test_fewer_pages_fly_after_429s(opb, paid, server, tmp_path):
    room = threading.Semaphore(2)

    def two_at_a_time(n):
        if not room.acquire(blocking=False):
            return 429, {"error": {"message": "slow down"}}
        time.sleep(0.03)
        room.release()
        return completion()

    server.script = two_at_a_time
    opb("run", *paid, f"dataset.path={make_dataset(tmp_path / 'more', 40)}", "workers=16", "budget_usd=100")
    assert opb.summary()["coverage"] == 1
    assert server.calls < 2.5 * 40  # retrying at once, without backing off, takes several hundred


def test_bad_input_is_named_before_any_call(opb, paid, server, dataset):
    (dataset / "gold/p1.json").write_text("{")
    (dataset / "pages/p2.png").write_bytes(b"%PDF-1.4 and no more")
    first, second = opb("run", *paid, fails=True).splitlines()
    assert "p1.json" in first
    assert "p2.png: damaged" in second
    assert server.calls == 0


def test_replies_that_loop_stay_under_the_ceiling(opb, paid, server, tmp_path):
    server.script = lambda n: completion(cost=0.01) if n <= 3 else time.sleep(0.2) or completion(cost=0.24)
    assert "ceiling" in opb("run", *paid, f"dataset.path={make_dataset(tmp_path / 'more', 30)}", fails=True)
    assert 3 * 0.01 + (server.calls - 3) * 0.24 <= 1


def test_a_failed_page_buys_no_second_request(opb, paid, server, dataset):
    manifest = dataset / "manifest.jsonl"
    manifest.write_text(manifest.read_text().replace('["html"]', '["html", "blocks"]'))
    server.script = lambda n: completion("<p>har", "length") if n == 1 else completion("[]")
    for _ in range(2):
        opb("run", *paid, "workers=1", "retry_failed=true")
    assert (server.calls, opb.summary()["failed"]["unusable"]) == (11, 1)


def test_resuming_never_harms_a_kept_run(opb, paid, server, monkeypatch):
    server.script = lambda n: (504, {}) if n == 1 else completion()
    opb("run", *paid)
    (kept,) = Path("runs").glob("gemini-*")
    before = opb.summary(kept.name)
    server.script = lambda n: (401, {})
    assert "refused the key" in opb("resume", kept, "--retry-failed", fails=True)
    monkeypatch.setattr("opb.systems.chat.prompts.HTML", "A later release's prompt.")
    assert "another run" in opb("resume", kept, "--retry-failed", fails=True)
    assert (opb.summary(kept.name), server.calls) == (before, 7)
