"""Every hosted adapter through the same troubles."""

import subprocess
import sys
import time

import pytest
from hosted.server import KEY
from hosted.vendors import BOXES, HEADER, PICTURE, TITLE, VENDORS
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

import opb
from opb.config import files as conf_files

JOBS = ["datalab-fast", "reducto", "llamaparse", "extend", "azure", "azure-di"]
AT_ONCE = ["mistral", "textract", "google-docai", "gemini"]
every_adapter = pytest.mark.parametrize("name", JOBS + AT_ONCE)
every_job = pytest.mark.parametrize("name", JOBS)
HTML = ["html"]  # one request, whatever the system


def test_every_hosted_system_has_a_stand_in():
    assert set(VENDORS) == {name for name in conf_files.names("system") if opb.system(name).runs_on == "vendor"}


@pytest.mark.parametrize("name", VENDORS)
def test_success(start, name, page):
    vendor, system = start(name)
    answer = system.predict(page)
    assert answer.error is None and answer.notes == []
    html = LexborHTMLParser(answer.outputs["html"])
    assert " ".join(html.text(separator=" ").split()).removesuffix(" N") == f"{HEADER} {TITLE} Day Depth Monday 4 m"
    assert [cell.text() for cell in html.css("th")] == ["Day", "Depth"]
    assert all(image.attributes["alt"] == PICTURE for image in html.css("img"))
    assert html.css("img") or PICTURE not in str(vendor.answer())
    assert [(block["label"], block["bbox"]) for block in answer.outputs["blocks"]] == list(BOXES.items())
    assert answer.cost_usd == pytest.approx(vendor.usd)
    assert answer.cost_estimated == (not name.startswith("datalab"))
    assert answer.model and answer.seconds is not None
    calls = vendor.calls.copy()
    assert system.predict(page).outputs == answer.outputs and vendor.calls == calls


@every_adapter
@pytest.mark.parametrize("real_format", ["PDF", "WEBP"])
def test_pages_of_other_formats(start, name, page, real_format):
    Image.open(page).copy().save(page, real_format)
    assert start(name)[1].predict(page, HTML).error is None


@every_adapter
def test_blank_page(start, name, page):
    vendor, system = start(name)
    vendor.blank = True
    answer = system.predict(page)
    assert (answer.error, answer.outputs["html"], answer.outputs["blocks"]) == (None, "", [])


@every_adapter
def test_429_waits_as_told(start, name, page):
    vendor, system = start(name)
    vendor.trouble["submit"] = [(*vendor.error(429, "slow down")[:2], {"Retry-After": "0.3"})]
    began = time.monotonic()
    answer = system.predict(page, HTML)
    assert answer.error is None and time.monotonic() - began >= 0.3
    assert vendor.calls["submit"] == 2 and vendor.calls["upload"] <= 1
    assert answer.cost_usd == pytest.approx(vendor.usd / len(system.requests(system.gives())))


@every_adapter
def test_5xx_repeats_only_the_step_that_failed(start, name, page):
    vendor, system = start(name)
    step = "poll" if name in JOBS else "submit"
    vendor.trouble[step] = [vendor.error(500, "oops"), vendor.error(502, "oops"), "drop"]
    assert system.predict(page, HTML).error is None
    assert vendor.calls["submit"] == (1 if name in JOBS else 4)


@every_adapter
def test_failed_job(start, name, page):
    vendor, system = start(name)
    vendor.state = "failed"
    answer = system.predict(page, HTML, retry_failed=True)
    assert answer.error.cause == "error" and "CORRUPT" in answer.error.message
    assert vendor.calls["submit"] == 1 and vendor.calls["poll"] <= 1


@every_adapter
def test_refused_key_stops_and_records_nothing(start, name, page, tmp_path, monkeypatch):
    vendor, system = start(name, key=f"wrong-{KEY}")
    with pytest.raises(opb.OpbError, match=vendor.key_env) as refused:
        system.predict(page)
    assert KEY not in str(refused.value) and vendor.calls.total() == 1
    for variable, value in vendor.environment(tmp_path).items():
        monkeypatch.setenv(variable, value)
    assert opb.system(name, **vendor.options()).predict(page).error is None


@every_adapter
def test_a_service_that_is_down_stops(start, name, page):
    vendor, system = start(name)
    vendor.close()
    with pytest.raises(opb.OpbError, match="cannot reach"):
        system.predict(page)


@every_adapter
def test_timeout_is_billed_and_not_repeated(start, name, page):
    vendor, system = start(name)
    vendor.trouble["submit"] = ["hang"]
    answer = system.predict(page, HTML, timeout=3 if name == "textract" else 1)
    assert answer.error.cause == "timeout" and answer.cost_usd == 0 and answer.maybe_billed_usd > 0
    assert system.predict(page, HTML).error.cause == "timeout" and vendor.calls["submit"] == 1
    assert system.predict(page, HTML, retry_failed=True).error is None


@every_job
def test_a_slow_job_is_polled_again_and_billed_once(start, name, page):
    vendor, system = start(name)
    vendor.state = "running"
    assert system.predict(page, timeout=1).error.cause == "timeout"
    vendor.state = "done"
    answer = system.predict(page, retry_failed=True)
    assert (answer.error, vendor.calls["submit"], answer.cost_usd) == (None, 1, pytest.approx(vendor.usd))


@every_job
@pytest.mark.parametrize("trouble", ["drop", (504, b"", {}), (500, {}, {}), (200, {}, {})])
def test_a_submit_that_may_have_been_accepted_is_not_repeated(start, name, page, trouble):
    vendor, system = start(name)
    vendor.trouble["submit"] = [trouble]
    answer = system.predict(page)
    assert (answer.error.cause, vendor.calls["submit"]) == ("outage", 1) and answer.maybe_billed_usd > 0


@every_job
def test_an_expired_job_is_bought_again_only_on_request(start, name, page):
    vendor, system = start(name)
    vendor.trouble["poll"] = [vendor.error(404, "no such job")] * 3
    assert (system.predict(page).error.cause, vendor.calls["submit"]) == ("outage", 1)
    assert (system.predict(page, retry_failed=True).error, vendor.calls["submit"]) == (None, 2)


@pytest.mark.parametrize("name", AT_ONCE)
def test_a_reply_that_is_not_the_services_is_not_kept(start, name, page):
    vendor, system = start(name)
    vendor.trouble["submit"] = [(200, b"{}", {})]
    answer = system.predict(page, HTML)
    assert answer.error and vendor.calls["submit"] == 1 and answer.cost_usd + answer.maybe_billed_usd > 0
    assert system.predict(page, HTML).error is None


@pytest.mark.parametrize("name", [*JOBS, "mistral", "gemini"])
def test_a_sign_in_page_stops_the_run(start, name, page):
    vendor, system = start(name)
    vendor.trouble["poll" if name in JOBS else "submit"] = [(200, b"<style>p {}</style><p>Sign in</p>", {})]
    with pytest.raises(opb.OpbError, match="proxy's: Sign in"):
        system.predict(page, HTML)
    assert system.predict(page, HTML).error is None and vendor.calls["submit"] == (1 if name in JOBS else 2)


@every_job
def test_malformed_job(start, name, page):
    def lose_content(reply):
        for field in set(reply) - {"status", "job"}:
            del reply[field]

    vendor, system = start(name)
    vendor.trouble["poll"], vendor.edit = [(200, b"{", {})], lose_content
    answer = system.predict(page)
    assert (answer.error.cause, vendor.calls["submit"]) == ("unusable", 1) and answer.cost_usd > 0


@every_adapter
def test_kill_between_submit_and_result(start, name, page):
    """A job is collected. A call that answers at once leaves nothing to collect, so it is made again."""
    vendor, system = start(name)
    vendor.trouble["poll" if name in JOBS else "submit"] = ["hang"]
    script = f"import opb; opb.system({name!r}, **{vendor.options()!r}).predict({str(page)!r}, ['html'])"
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        reached = vendor.hanging.wait(60)
        process.kill()
    assert reached and system.predict(page, HTML).error is None
    assert vendor.calls["submit"] == (1 if name in JOBS else 2)


@pytest.mark.parametrize("name", [*JOBS, "mistral", "gemini"])
def test_a_redirect_is_not_followed(start, name, page):
    (elsewhere, _), (vendor, system) = start(name), start(name)
    vendor.trouble["submit"] = [(307, b"", {"Location": elsewhere.signed_url()})]
    with pytest.raises(opb.OpbError, match="307"):
        system.predict(page)
    assert not elsewhere.calls


@pytest.mark.parametrize("name", ["mistral", "gemini"])
def test_an_answer_that_breaks_off_is_not_bought_again(start, name, page):
    vendor, system = start(name)
    vendor.trouble["submit"] = [(200, b"{", {"Content-Length": 99, "Connection": "close"})]
    answer = system.predict(page, HTML)
    assert (answer.error.cause, vendor.calls["submit"]) == ("outage", 1) and answer.maybe_billed_usd > 0


@pytest.mark.parametrize("name", ["mistral", "gemini"])
def test_a_reply_past_the_limit(start, name, page, monkeypatch):
    monkeypatch.setattr("opb.systems.http.MAX_REPLY_BYTES", 100)
    assert "limit" in start(name)[1].predict(page, HTML).error.message


def test_planning_and_reading_need_no_client_and_no_key():
    script = f"""
import sys, opb
for name in {list(VENDORS)!r}:
    system = opb.system(name)
    is_priced = system.price.date is not None
    assert system.identity("html") and bool(system.estimate("html") and system.cost({{}}).estimated) == is_priced, name
assert not {{"openai", "httpx", "httpx2", "boto3", "google.auth"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
