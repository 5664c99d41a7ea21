"""A general vision model, prompted once for a page's HTML and once for its blocks."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from opb.document import loose_json
from opb.document.outputs import read_outputs
from opb.document.replies import has_something_whole
from opb.document.wrapping import unwrap
from opb.systems import secrets, upload
from opb.systems.chat import client, prompts, tokens
from opb.systems.contract import Call, Cost, Reading, System
from opb.systems.failures import AskAgain, PageFailed
from opb.systems.labels import Layout
from opb.systems.price import Price, price_of

Positive = Annotated[int, msgspec.Meta(gt=0)]


class Chat(System, kw_only=True, frozen=True):
    model: str
    base_url: str
    key_env: str | None = None
    price: Price | None = None
    max_tokens: Positive = 32_000
    reasoning_effort: str | None = None
    long_edge: Annotated[int, msgspec.Meta(ge=64, le=10_000)] = 2048
    max_patches: Positive | None = None
    patch_size: Positive = 32
    max_image_bytes: Annotated[int, msgspec.Meta(ge=100_000)] = 3_700_000  # under 5 MB in base64
    detail: Literal["auto", "low", "high", "original"] | None = "high"
    boxes: Literal["grid", "pixels"] = "grid"
    html_prompt: str | None = None
    blocks_prompt: str | None = None
    extra_body: dict[str, Any] | None = None
    headers: dict[str, str] | None = None

    runs_on: ClassVar = "vendor"
    default_workers: ClassVar = 16
    # The last three count through the prompt, and only for the request that uses them.
    incidental: ClassVar = frozenset({"key_env", "price", "boxes", "html_prompt", "blocks_prompt"})

    def __post_init__(self) -> None:
        secrets.check_route(self.base_url, self.key_env)
        msgspec.structs.force_setattr(self, "base_url", self.base_url.rstrip("/"))
        if not self.about.title:
            msgspec.structs.force_setattr(self, "about", msgspec.structs.replace(self.about, title=self.model))
        if self.about.made_tests and self.price and self.price.model not in (None, self.model):  # another was chosen
            msgspec.structs.force_setattr(self, "about", msgspec.structs.replace(self.about, made_tests=False))

    @cached_property
    def endpoint(self) -> client.ChatClient:
        return client.ChatClient(self.base_url, self.key_env, headers=self.headers)

    def keys(self) -> list[str]:
        return [self.key_env] if self.key_env else []

    def prepare(self) -> None:
        super().prepare()
        self.endpoint.connect()  # so that importing the client takes none of a page's time

    def requests(self, outputs: Collection[str]) -> list[str]:
        return [output for output in self.gives() if output in outputs]

    def prompt(self, request: str) -> str:
        if request == "blocks":
            return self.blocks_prompt or prompts.blocks(self.boxes)
        return self.html_prompt or prompts.HTML

    def identity(self, request: str) -> dict[str, Any]:
        return super().identity(request) | {"prompt": self.prompt(request)}

    def ask(self, page: Path, call: Call) -> Any:
        limits = upload.Limits(self.max_image_bytes, self.long_edge, patches=self.max_patches, patch=self.patch_size)
        image = upload.image(page, limits)
        width, height = image.size or (0, 0)
        prompt = self.prompt(call.request).replace("{width}", str(width)).replace("{height}", str(height))
        body = {
            "model": self.model,
            "messages": [
                {"role": "user", "content": [client.image_part(image, self.detail), client.text_part(prompt)]}
            ],
            "max_completion_tokens": self.max_tokens,
            **({"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}),
            **(self.extra_body or {}),
        }
        reply = self.endpoint.complete(body, call) | {"image_size": [width, height]}
        if not call.earlier and _is_empty(reply):
            raise AskAgain("an empty reply", reply)
        return reply

    def read(self, reply: Any, request: str) -> Reading:
        text, cut = client.text_of(reply), client.is_cut(reply)
        notes = [f"the reply was cut off at max_tokens={self.max_tokens}"] if cut else []
        if cut and not has_something_whole(text):
            raise PageFailed(notes[0], "cut")
        if request != "blocks":  # a model may answer in Markdown, whatever it was asked for
            return Reading(html=read_outputs({"markdown": text})["html"], model=reply.get("model"), notes=notes)
        layout = Layout(1000, 1000) if self.boxes == "grid" else Layout(*reply["image_size"])
        for block in _json_objects(text):
            box = block.get("box_2d") or block.get("bbox")
            if self.boxes == "grid" and isinstance(box, list):
                box = box[::-1]  # y before x; which corner comes first does not matter
            layout.add(block.get("label"), box, block.get("text"))
        return Reading(blocks=layout.blocks, model=reply.get("model"), notes=notes + layout.notes)

    def is_own(self) -> bool:
        """A model without a price is on the user's own server, where the weights can change under the same name."""
        return super().is_own() or self.is_free()

    def cost(self, reply: Any) -> Cost | None:
        return tokens.cost(reply, price_of(self.model, self.price), max(map(self._most_tokens, self.gives())))

    def estimate(self, request: str) -> float | None:
        return tokens.estimate(price_of(self.model, self.price), self._most_tokens(request))

    def worst_case(self, request: str) -> float | None:
        return tokens.usd(price_of(self.model, self.price), *self._most_tokens(request))

    def _most_tokens(self, request: str) -> tuple[int, int]:
        pixels = min(self.long_edge**2, self.max_patches * self.patch_size**2 if self.max_patches else math.inf)
        body = {"max_completion_tokens": self.max_tokens} | (self.extra_body or {})
        return tokens.most(pixels, self.prompt(request), body)


def _is_empty(reply: dict[str, Any]) -> bool:
    with suppress(PageFailed):  # `read` reports it
        return not client.text_of(reply).strip() and not client.is_cut(reply)
    return False


def _json_objects(reply: str) -> list[dict[str, Any]]:
    text = unwrap(reply)[0]
    found = [block.fields for block in loose_json.objects(text) if block.whole]
    if not found and text.strip() and not re.search(r"\[\s*\]", text):
        raise PageFailed("the blocks are no valid JSON array", "unusable")
    return found
