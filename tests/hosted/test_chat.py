"""Chat models: refusals, bills, and where keys and prices may go."""

import io
import json
import math

import pytest
from hosted.server import KEY
from PIL import Image

import opb

HTML = ["html"]


def completion(content=None, finish="stop", usage=None, **choice):
    usage = usage or {"prompt_tokens": 1000, "completion_tokens": 200}
    return {"choices": [{"finish_reason": finish, "message": {"content": content}, **choice}], "usage": usage}


@pytest.mark.parametrize(
    ("reply", "cause", "usd"),
    [
        (completion("<p>Ti", "length"), "cut", 0.003),
        (completion(None, "length"), "cut", 0.003),
        (completion(None, "content_filter: RECITATION"), "refusal", 0.003),
        (completion("<p>Ti", native_finish_reason="SAFETY"), "refusal", 0.003),
        (completion(message={"refusal": "No."}), "refusal", 0.003),
        ((400, {"error": {"message": "Output blocked by content filtering policy"}}, {}), "refusal", 0),
        ((403, {"error": {"message": "Your input was flagged"}}, {}), "refusal", 0),
        ((524, b"", {}), "outage", 0),
    ],
)
def test_failures_keep_their_cause_and_cost(start, page, reply, cause, usd):
    vendor, system = start("gemini")
    vendor.trouble["submit"] = [reply]
    answer = system.predict(page, HTML)
    assert (answer.error.cause, answer.cost_usd, vendor.calls["submit"]) == (cause, pytest.approx(usd), 1)


@pytest.mark.parametrize(
    "reply",
    [
        (400, [{"error": {"message": f"API key not valid: {KEY}"}}], {}),
        (429, {"error": {"code": "insufficient_quota"}}, {}),
        (402, {"error": {"message": "Insufficient credits"}}, {}),
        (404, {"error": {"message": "No such model"}}, {}),
        {"error": {"code": 401, "message": KEY}},
    ],
)
def test_faults_of_the_account_stop_the_run(start, page, reply):
    vendor, system = start("gemini")
    vendor.trouble["submit"] = [reply]
    with pytest.raises(opb.OpbError) as stopped:
        system.predict(page)
    assert KEY not in str(stopped.value) and vendor.calls["submit"] == 1


@pytest.mark.parametrize(
    ("reply", "usd"),
    [
        (completion(""), 0.006),
        (completion("<p>Ti", "error", error={"code": 502}), 0.006),
        ({"error": {"code": 429}}, 0.003),
        ((402, {}, {"Retry-After": "0"}), 0.003),
        ((529, {}, {}), 0.003),
    ],
)
def test_asked_again_and_every_call_counts(start, page, reply, usd):
    vendor, system = start("gemini")
    vendor.trouble["submit"] = [reply]
    answer = system.predict(page, HTML)
    assert (answer.error, answer.attempts, answer.cost_usd) == (None, 2, pytest.approx(usd))


def test_half_a_surrogate_pair_does_not_lose_the_reply(start, page):
    vendor, system = start("gemini")
    vendor.trouble["submit"] = [completion("<p>a\ud83d</p>")]
    assert system.predict(page, HTML).outputs["html"] == "<p>a?</p>"


def test_stated_cost_and_unknown_cost():
    other = opb.system("openrouter", model="acme/other")
    own_key = {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}}
    assert other.cost(completion(usage=own_key)).usd == 1.25 and not other.cost(completion(usage=own_key)).estimated
    assert other.cost(completion()) is None and other.estimate("html") is None and other.about.title == "acme/other"
    priced = opb.system("openrouter", model="acme/other", price={"model": "acme/other", "input": 1, "output": 10})
    assert priced.cost(completion()).usd == pytest.approx(0.003)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base_url": "https://openrouter.ai/api/v1"}, "system.key_env=OPENROUTER_API_KEY"),
        ({"base_url": "https://googleapis.com.example/v1"}, "a variable of your own"),
        ({"base_url": "http://generativelanguage.googleapis.com/v1"}, "unencrypted"),
        ({"base_url": f"https://me:{KEY}@example.test/v1"}, "without a password"),
        ({"key_env": KEY}, "not the key"),
        ({"headers": {"x-api-key": KEY}}, "no key"),
    ],
)
def test_a_key_goes_nowhere_else(options, message):
    with pytest.raises(opb.OpbError, match=message) as refused:
        opb.system("gemini", **options)
    assert KEY not in str(refused.value)


def test_openai_variables_do_not_reach_other_vendors(start, page, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\nX-Gateway: private")
    vendor, system = start("gemini", key=f" {KEY}\r\n")
    assert system.predict(page, HTML).error is None and "private" not in str(vendor.last["submit"].headers)


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ({"price": {"input": 9}, "key_env": "MINE"}, []),
        ({"boxes": "pixels"}, ["blocks"]),
        ({"html_prompt": "Read."}, ["html"]),
        ({"long_edge": 1024}, ["html", "blocks"]),
        ({"base_url": "http://127.0.0.1:1"}, ["html", "blocks"]),
    ],
)
def test_what_buys_a_page_again(options, changed):
    usual, other = opb.system("gemini"), opb.system("gemini", **options)
    assert [request for request in ("html", "blocks") if usual.identity(request) != other.identity(request)] == changed


def test_pixel_boxes_are_read_in_the_image_that_was_sent(start, page):
    Image.new("RGB", (2100, 2100), "white").save(page)
    vendor, system = start("claude-opus-5.5")
    assert system.predict(page, ["blocks"]).outputs["blocks"][1]["bbox"] == [0.1, 0.1, 0.6, 0.15]
    assert 4600 < math.ceil(Image.open(io.BytesIO(vendor.image)).width / 28) ** 2 <= 4784


def test_blocks_among_remarks_with_bare_backslashes():
    block = json.dumps({"label": "formula", "box_2d": [0, 0, 500, 2000], "text": "X"}).replace("X", r"\(\alpha\)")
    (read,) = opb.system("gemini").read(completion(f"Here [1]:\n```json\n[{block}]\n```"), "blocks").blocks
    assert read == {"label": "equation", "bbox": [0, 0, 1, 0.5], "text": r"\(\alpha\)"}
