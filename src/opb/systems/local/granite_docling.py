"""Granite-Docling 258M, a vision model small enough for a CPU, run with transformers. It writes DocTags."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec

from opb import pages
from opb.document.loops import SURE_LOOP, without_loop
from opb.document.outputs import DOCTAGS
from opb.document.replies import read_reply
from opb.errors import OpbError
from opb.systems import secrets
from opb.systems.contract import Call, Reading
from opb.systems.local.base import LocalParser
from opb.util import paths

PROMPT = "Convert this page to docling."
LONG_EDGE = 2048  # pixels, to which its processor scales every page
TOKENS_BETWEEN_LOOKS = 100  # for a loop
LOCATION = re.compile(r"<loc_\d+>")


class GraniteDocling(LocalParser, kw_only=True, frozen=True):
    packages = ("transformers", "torch")
    extra = "granite-docling"
    default_workers: ClassVar = 1  # torch uses every core, and a GPU may hold only one copy

    weights: str
    revision: str
    max_tokens: Annotated[int, msgspec.Meta(gt=0)] = 7000

    def only_by_name(self) -> bool:
        return True

    def is_own(self) -> bool:
        """A folder can be overwritten, and a branch or a tag moved."""
        return super().is_own() or bool(self.named_files()) or not re.fullmatch("[0-9a-f]{40}", self.revision)

    def named_files(self) -> list[str]:
        folder = paths.resolve(self.weights)
        return [str(folder)] if folder.is_dir() else []

    def version(self) -> str:
        return self.weights if self.named_files() else f"{self.weights}@{self.revision}"

    def load(self) -> None:
        self.loaded()

    def loaded(self) -> tuple[Any, Any]:
        return _processor_and_model(next(iter(self.named_files()), self.weights), self.revision)

    def ask(self, page: Path, call: Call) -> Any:
        processor, model = self.loaded()
        image = pages.render(page, long_edge=LONG_EDGE)
        call.start_clock()
        message = {"role": "user", "content": [{"type": "image", "image": image}, {"type": "text", "text": PROMPT}]}
        inputs = processor.apply_chat_template(
            [message], add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        ).to(model.device)
        start = inputs["input_ids"].shape[1]

        def should_stop(tokens: Any, scores: Any, **_: Any) -> bool:
            return tokens.shape[1] % TOKENS_BETWEEN_LOOKS == 0 and is_in_a_loop(processor.decode(tokens[0, start:]))

        # The model's own settings turn the cache off, and each token would then read the whole page again.
        options = {"max_new_tokens": self.max_tokens, "do_sample": False, "use_cache": True}
        tokens = model.generate(**inputs, **options, stopping_criteria=[should_stop])[0, start:]
        return {"text": processor.decode(tokens), "cut": int(tokens[-1]) != processor.tokenizer.eos_token_id}

    def read(self, reply: Any, request: str) -> Reading:
        reading = Reading(**read_reply(reply["text"], DOCTAGS, cut=reply["cut"]), model=self.version())
        if reply["cut"]:
            reading.notes.append("the reply was cut off; what it had written is kept")
        return reading


def is_in_a_loop(reply: str) -> bool:
    """A loop would run to the token limit, for many minutes on a CPU. Its boxes may drift."""
    text = LOCATION.sub("", reply)
    return len(text) - len(without_loop(text, cut=True)) > SURE_LOOP


@cache
def _processor_and_model(weights: str, revision: str) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    # Most CPUs are far slower in bfloat16, and on a GPU without it the model writes nothing but `!`.
    on_gpu = torch.cuda.is_available()
    dtype = torch.bfloat16 if on_gpu and torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    try:
        processor = transformers.AutoProcessor.from_pretrained(weights, revision=revision)
        model = transformers.AutoModelForImageTextToText.from_pretrained(weights, revision=revision, dtype=dtype)
    except (OSError, ValueError) as error:
        raise OpbError(f"could not load {weights}: {secrets.safe_message(str(error))}") from error
    return processor, model.to("cuda" if on_gpu else "cpu")
