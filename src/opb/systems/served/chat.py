"""A model that reads a whole page in one chat request."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from opb.document import doctags, loops
from opb.document.grammars import Grammar
from opb.document.replies import has_something_whole, read_reply
from opb.document.wrapping import FRONT_MATTER
from opb.errors import OpbError
from opb.systems import upload
from opb.systems.chat import client
from opb.systems.contract import Call, Reading
from opb.systems.failures import AskAgain, PageFailed, Unavailable
from opb.systems.served.model import ServedModel

SPARSE = 20  # characters of text, below which a reply may have taken the page for a picture
WITHOUT_TAGS = (
    "leaves special tokens out of its replies, and this model's tags are such tokens. Start llama-server with "
    "--special, or send vLLM and SGLang `skip_special_tokens: false`. `transformers serve` cannot keep them"
)
SIDEWAYS = re.compile(r"(?i)is_rotation_valid: false\nrotation_correction: (0|90|180|270)\n")


class ChatModel(ServedModel, kw_only=True, frozen=True):
    prompt: str | None = None  # None is the vendor's, which the gateway states
    prompt_first: bool = False
    prompt_as_system: bool | None = None  # the user's message is then the image alone
    system_prompt: str | None = None
    body: dict[str, Any] = {}  # noqa: RUF012  # msgspec copies a default
    retry_when: tuple[Literal["cut", "loop", "sparse", "front_matter"], ...] = ()
    retries: Annotated[tuple[dict[str, Any], ...], msgspec.Meta(max_length=9)] = ()
    logprobs: Annotated[int, msgspec.Meta(ge=0, le=20)] | None = None
    blocks_grammar: Grammar | None = None  # with one, the blocks take a second request, with the vendor's prompt

    incidental: ClassVar = ServedModel.incidental | {"blocks_grammar"}

    @cached_property
    def endpoints(self) -> dict[str, client.ChatClient]:
        return {url: client.ChatClient(f"{url}/v1", self.key_env, billing="free") for url in self.urls}

    def needs_gateway(self) -> bool:
        return self.prompt is None or self.blocks_grammar is not None

    def gives(self) -> tuple[str, ...]:
        return ("html", "blocks") if self.blocks_grammar else super().gives()

    def requests(self, outputs: Collection[str]) -> list[str]:
        return [output for output in self.gives() if output in outputs] if self.blocks_grammar else ["page"]

    def ask(self, page: Path, call: Call) -> Any:
        earlier = call.earlier
        turn = (earlier[-1]["turn"] + _correction(earlier[-1])) % 360 if earlier else 0
        image = upload.encode(self.image.of(page).rotate(turn, expand=True))
        body = self.body | (self.retries[len(earlier) - 1] if earlier else {})
        if self.logprobs is not None:
            body |= {"logprobs": True, "top_logprobs": self.logprobs}

        def send(url: str, server: dict[str, Any]) -> dict[str, Any]:
            prompt = server.get("prompt") if self.prompt is None else self.prompt
            messages = self._messages(image, server.get("blocks_prompt") if call.request == "blocks" else prompt)
            completion = self.endpoints[url].complete(body | {"model": server["model"], "messages": messages}, call)
            if re.fullmatch("!{100,}", _text(completion)):  # a fault of vLLM on some cards, which lasts
                raise Unavailable(f"{url} answers nothing but `!`: restart it with `opb serve {self.name}`")
            if doctags.lost_its_tags(_text(completion), self.grammar.reader):
                raise OpbError(f"{url} {WITHOUT_TAGS}")
            return completion

        reply = self.ask_replicas(send) | {"image_size": image.size, "turn": turn}
        reply["tokens"] = _tokens(client.first_choice(reply).pop("logprobs", None))
        faults = [fault for fault in self.retry_when if _has_fault(reply, fault)]
        if faults and len(earlier) < len(self.retries):
            raise AskAgain(f"asked again: {', '.join(faults)}", reply | {"tokens": None})
        return reply

    def read(self, reply: Any, request: str) -> Reading:
        text, cut = client.text_of(reply), client.is_cut(reply)
        if cut and not has_something_whole(text):
            raise PageFailed("the reply was cut off before anything in it was whole", "cut")
        tokens, turns = reply["tokens"], -reply["turn"] // 90
        grammar = self.blocks_grammar if self.blocks_grammar and request == "blocks" else self.grammar
        reading = Reading(**read_reply(text, grammar, reply["image_size"], tokens, turns, cut))
        if request == "blocks":
            reading.html = reading.markdown = None
        if cut:
            reading.notes.append("the reply was cut off; what it had written is kept")
        if self.logprobs is not None and text and not tokens:
            reading.notes.append("the server gave no log-probabilities")
        return self.signed(reading, reply)

    def _messages(self, image: upload.Upload, prompt: str | None) -> list[dict[str, Any]]:
        if prompt is None:
            raise OpbError(f"the server of {self.name} states no prompt: set system.prompt")
        if self.prompt_as_system:
            return [{"role": "system", "content": prompt}, {"role": "user", "content": [client.image_part(image)]}]
        parts = [client.image_part(image), client.text_part(prompt)]
        opening = [] if self.system_prompt is None else [{"role": "system", "content": self.system_prompt}]
        return [*opening, {"role": "user", "content": parts[::-1] if self.prompt_first else parts}]


def _text(reply: dict[str, Any]) -> str:
    with suppress(PageFailed):  # `read` reports it
        return client.text_of(reply)
    return ""


def _has_fault(reply: dict[str, Any], fault: str) -> bool:
    text = _text(reply)
    if fault == "cut":
        return client.is_cut(reply)
    if fault == "loop":
        return loops.is_looping(text)
    if fault == "sparse":
        return len(re.sub(r"<[^<>]*+>|```\w*|\s", "", text)) < SPARSE
    head = FRONT_MATTER.match(text)
    return not head or "is_rotation_valid: true" not in head[1].lower()


def _correction(reply: dict[str, Any]) -> int:
    """The degrees, counter-clockwise, by which olmOCR's front matter asks to have the page turned."""
    head = FRONT_MATTER.match(_text(reply))
    asked = SIDEWAYS.search(head[1]) if head else None
    return int(asked[1]) if asked else 0


def _tokens(logprobs: Any) -> list[list[Any]] | None:
    """A completion's log-probabilities as `Tokens` reads them, in a tenth of the bytes."""
    if not logprobs or not logprobs.get("content"):
        return None
    return [
        [
            len(token.get("bytes") or token["token"].encode()),
            round(token["logprob"], 5),
            [round(other["logprob"], 5) for other in token.get("top_logprobs") or []],
        ]
        for token in logprobs["content"]
    ]
