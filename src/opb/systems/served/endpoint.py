"""Any OpenAI-compatible server, such as vLLM, SGLang, llama.cpp or Ollama, without a config file."""

import ipaddress
import re
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

import msgspec

from opb.config import files as conf_files
from opb.document.grammars import Grammar
from opb.document.outputs import grammar_of
from opb.errors import OpbError
from opb.systems import catalog, secrets
from opb.systems.api import Api
from opb.systems.chat import client, prompts, tokens
from opb.systems.contract import Call, Cost, Reading, System
from opb.systems.failures import PageFailed, Transient, Unreachable
from opb.systems.price import Price, price_of
from opb.systems.served.chat import ChatModel
from opb.systems.served.model import Briefly, Picture, Positive, explain_refusal, listed_model
from opb.util import paths

PAID_MAX_TOKENS = 8000
LOCAL_NAMES = (".local", ".localhost", ".internal", ".lan", ".svc", ".home.arpa")
HOSTED_MODELS = re.compile(r"(^|/)(gpt-\d|o\d\b|claude-|gemini-)|[-:]cloud$")
IF_IT_BILLS = "If it bills, set system.price.input and system.price.output; if not, set system.free=true"


class Endpoint(System, kw_only=True, frozen=True):
    base_url: str | None = None
    key_env: str | None = None
    model: str | None = None
    like: str | None = None
    prompt: str | None = None
    output: Literal["markdown", "html"] = "markdown"
    long_edge: Annotated[int, msgspec.Meta(ge=64, le=10_000)] | None = None
    max_tokens: Positive | None = None
    extra_body: dict[str, Any] | None = None
    free: bool | None = None
    price: Price | None = None

    default_workers: ClassVar = 8
    incidental: ClassVar = frozenset({"key_env", "price", "free"})
    outputs_vary: ClassVar = True

    def __post_init__(self) -> None:
        if self.base_url:
            url = self.base_url.rstrip("/").removesuffix("/chat/completions")
            url = url if "://" in url else f"http://{url}"
            secrets.check_route(url, self.key_env)
            msgspec.structs.force_setattr(self, "base_url", url if urlsplit(url).path else f"{url}/v1")

    @property
    def runs_on(self) -> Literal["vendor", "server"]:  # type: ignore[override]
        if self.price and (self.price.input or self.price.output):
            return "vendor"
        is_free = self.free if self.free is not None else not self.key_env and _is_nearby(self.base_url)
        return "server" if is_free else "vendor"

    def is_own(self) -> bool:
        return self.is_free()

    def keys(self) -> list[str]:
        return [self.key_env] if self.key_env else []

    def identity(self, request: str) -> dict[str, Any]:
        recipe = self._recipe(self.like)
        return super().identity(request) | {"prompt": recipe.prompt, "body": recipe.body, "image": recipe.image}

    def price_advice(self) -> str:
        return "set system.free=true if the server is your own, or else system.price.input and system.price.output"

    def prepare(self) -> dict[str, Any]:
        super().prepare()
        if not self.base_url:
            raise OpbError("system.base_url is not set: give the server's address, such as http://localhost:8000/v1")
        if self.runs_on == "vendor" and not self.model:
            raise OpbError("set system.model: answers that may be paid for are stored under the model's name")
        try:
            served = self._served() if self.runs_on == "server" else {"model": self.model, "weights": self.model}
        except Transient as failure:
            raise OpbError(f"{self.base_url} is not serving: {failure}") from None
        like = self.like or (None if self.prompt or self.runs_on == "vendor" else _known_as(str(served["weights"])))
        prompt = self._recipe(like).prompt
        vars(self)["_server"] = served, like, _vendors_prompt(str(like)) if prompt is None else prompt
        return {"weights": served["weights"], "revision": served.get("revision"), "like": like}

    def ask(self, page: Path, call: Call) -> Any:
        _, like, _ = vars(self)["_server"]
        reply = self._recipe(like).ask(page, call)
        if self.runs_on == "server" and (billed := tokens.cost(reply, Price(), (0, 0))) and billed.usd:
            raise OpbError(f"{self.base_url} billed ${billed.usd:g} for a page. Set system.free=false, and its price")
        return reply | {"like": like, "served": vars(self)["_server"][0]["weights"]}

    def read(self, reply: Any, request: str) -> Reading:
        text, recipe = client.text_of(reply), self._recipe(reply["like"])
        if not reply["like"] and grammar_of(text):  # blocks in a form that opb knows, which it reads as such
            return Reading(markdown=text, model=reply["served"])
        reading = recipe.read(reply, request)
        reading.model = reply["served"]
        return reading

    def cost(self, reply: Any) -> Cost | None:
        return None if self.runs_on == "server" else tokens.cost(reply, self._price, self._most_tokens)

    def estimate(self, request: str) -> float | None:
        return 0.0 if self.runs_on == "server" else tokens.estimate(self._price, self._most_tokens)

    def worst_case(self, request: str) -> float | None:
        return 0.0 if self.runs_on == "server" else tokens.usd(self._price, *self._most_tokens)

    @property
    def _price(self) -> Price:
        return price_of(self.model, self.price)

    @cached_property
    def _most_tokens(self) -> tokens.Tokens:
        recipe = self._recipe(self.like)
        pixels = min(recipe.image.max_pixels, recipe.image.long_edge**2)
        return tokens.most(pixels, recipe.prompt or " " * 5000, recipe.body)  # no vendor's prompt is longer

    @cached_property
    def _recipe(self) -> Callable[[str | None], "_Recipe"]:
        return cache(self._make_recipe)

    def _make_recipe(self, like: str | None) -> "_Recipe":
        """How pages are asked for and read: as the known model's are, or plainly."""
        prompt = prompts.HTML if self.output == "html" else prompts.MARKDOWN
        plain = {"weights": "", "revision": "", "grammar": Grammar("markdown"), "image": Picture(long_edge=2048)}
        plain |= {"prompt": prompt, "body": {"temperature": 0} if self.runs_on == "server" else {}}
        fields: dict[str, Any] = msgspec.structs.asdict(_known_model(like)) if like else plain
        if self.long_edge:
            fields["image"] = msgspec.structs.replace(fields["image"], long_edge=self.long_edge)
        body = fields["body"] | ({"max_tokens": self.max_tokens} if self.max_tokens else {}) | (self.extra_body or {})
        if self.runs_on == "vendor" and not body.keys() & {"max_tokens", "max_completion_tokens"}:
            body["max_tokens"] = PAID_MAX_TOKENS  # without a limit, a call has no worst case
        fields |= {"name": self.name, "base_url": self.base_url or "http://localhost", "key_env": self.key_env}
        fields |= {"body": body, "prompt": self.prompt or fields["prompt"]}
        return _Recipe(**fields, owner=self)

    def _served(self) -> dict[str, Any]:
        api, briefly = Api(str(self.base_url), self.key_env, explain=explain_refusal), Briefly()
        response = api.send(briefly, "GET", "/models", "free")  # type: ignore[arg-type]
        if response.status == 404 and self.model:
            return {"model": self.model, "weights": self.model}
        try:
            listed = api.checked(response, "free").json("free").get("data")
        except Transient:
            raise
        except PageFailed as failure:
            raise OpbError(f"{self.base_url} does not say what it serves: {failure}") from None
        models = [model for model in listed if isinstance(model, dict)] if isinstance(listed, list) else []
        chosen = [model for model in models if self.model in (None, str(model.get("id")).removesuffix(":latest"))]
        chosen = [model for model in models if model.get("id") == self.model] or chosen
        if len(chosen) != 1:
            names = secrets.safe_message(", ".join(str(model.get("id")) for model in models)) or "no model"
            raise OpbError(f"{self.base_url} serves {names}" + ": choose one with system.model" * bool(models))
        served = listed_model(chosen[0])
        if self.free is None and (HOSTED_MODELS.search(served["model"]) or chosen[0].get("owned_by") == "openai"):
            raise OpbError(f"{self.base_url} looks like a proxy to a paid service. {IF_IT_BILLS}")
        root = chosen[0].get("root")  # vLLM's is the checkpoint that it loaded, whatever name it serves that under
        return served | ({"weights": root} if isinstance(root, str) and not served["revision"] else {})

    def stated(self) -> dict[str, Any]:
        """Before each page, since a server can be restarted with another model."""
        served, _, prompt = vars(self)["_server"]
        try:
            now = self._served() if self.runs_on == "server" else served
        except Transient as failure:
            raise Unreachable(f"{self.base_url} is not serving: {failure}") from None
        if now != served:
            raise OpbError(f"{self.base_url} went from serving {served['weights']} to {now['weights']}: run again")
        return {"model": served["model"], "revision": served.get("revision"), "prompt": prompt}


class _Recipe(ChatModel, kw_only=True, frozen=True):
    """A served model's way of asking, without its demand for particular weights."""

    owner: Endpoint

    @cached_property
    def endpoints(self) -> dict[str, client.ChatClient]:
        billing: Any = "paid" if self.owner.runs_on == "vendor" else "free"
        return {url: client.ChatClient(str(self.base_url), self.key_env, billing) for url in self.urls}

    def verified(self, url: str) -> dict[str, Any]:
        return self.owner.stated()

    def signed(self, reading: Reading, reply: dict[str, Any]) -> Reading:
        return reading


def _is_nearby(url: str | None) -> bool:
    """On this machine or a private network, by its address alone."""
    host = urlsplit(url or "http://localhost").hostname or ""
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_global
    return "." not in host or host.endswith(LOCAL_NAMES)


def _known_model(name: str) -> ChatModel:
    system = catalog.system(name)
    if not isinstance(system, ChatModel):
        raise OpbError(f"system.like: {name} is no open model that reads a page in one chat request")
    return system


def _known_as(weights: str) -> str | None:
    for name in conf_files.names("system"):
        with suppress(OpbError):
            if conf_files.load("system", name).get("weights") == weights and _known_model(name):
                return name
    return None


def _vendors_prompt(name: str) -> str:
    """opb ships no copy of a long prompt. Its recipe reads it from the vendor's package, if that is installed."""
    known, recipes = _known_model(name), paths.shipped() / "serve"
    sys.path.insert(0, str(recipes))
    try:
        return str(runpy.run_path(str(recipes / str(known.recipe) / "hook.py"))["prompt"]())
    except (ImportError, OSError, LookupError):
        code = known.code or ""
        get = f"set OPB_CODE_DIR to a clone of {code}" if "@" in code else f"run `pip install {code}`"
        get = get if code else f"set OPB_WEIGHTS_DIR to a copy of {known.weights}"
        raise OpbError(f"the prompt of {name} is in its vendor's code: {get}, or give it as system.prompt") from None
    finally:
        sys.path.remove(str(recipes))
