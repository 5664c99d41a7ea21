"""Signals that come from a model: an image model's embeddings, and the judged model's own log-probabilities."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from scipy.special import entr, softmax

from opb.errors import OpbError
from opb.ocr.pixels import Pixels
from opb.scorers.reference_free.output import Block
from opb.util.imports import needing_extra

ALTERNATIVES = 5


def embedding_similarity(model: str, elements: Iterable[tuple[Pixels, Pixels]]) -> float:
    """The 5th percentile over pairs of pictures. Each patch of one is matched with its nearest in the other."""
    similarities = []
    for pair in elements:
        original, render = (_embed(model, picture) for picture in pair)
        cosines = original @ render.T
        similarities.append((cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2)
    return float(np.percentile(similarities, 5))


def token_statistics(block: Block) -> dict[str, float]:
    """Entropy is over the top alternatives, renormalised. Confidence is that of the block's worst run of tokens."""
    chosen = np.array([logprob for logprob, _ in block.logprobs])
    entropy = np.array([entr(softmax(sorted(top)[-ALTERNATIVES:] or [0])).sum() for _, top in block.logprobs])
    window = min(len(entropy), 20 if block.kind == "formula" else 3)
    worst = np.convolve(entropy, np.ones(window) / window, "valid").max()
    return {
        "logprob_mean": float(chosen.mean()),
        "logprob_min": float(chosen.min()),
        "logprob_max": float(chosen.max()),
        "entropy_mean": float(entropy.mean()),
        "entropy_max": float(entropy.max()),
        "confidence": float(1 - worst / np.log(ALTERNATIVES)),
    }


def token_signals(blocks: list[Block]) -> dict[str, Any]:
    elements = [{"block": n, **token_statistics(block)} for n, block in enumerate(blocks) if block.logprobs]
    if not elements:
        return {}
    tokens = [len(block.logprobs) for block in blocks if block.logprobs]
    means = {
        name: float(np.average([element[name] for element in elements], weights=tokens))
        for name in ("logprob_mean", "entropy_mean")
    }
    return {**means, "confidence": min(element["confidence"] for element in elements), "elements": elements}


def _embed(name: str, picture: Pixels) -> Pixels:
    """A unit vector for each patch."""
    processor, model = _load(name)
    # Square, with a margin, since many processors crop to the centre.
    image = ImageOps.expand(Image.fromarray(picture).resize((392, 392)), 28, fill=255).convert("RGB")
    found = model(**processor(images=[image], return_tensors="pt").to(model.device))
    vectors = (found.embeddings if "embeddings" in found else found.last_hidden_state)[0].float().cpu().numpy()
    unit: Pixels = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return unit


@cache
def _load(name: str) -> tuple[Any, Any]:
    with needing_extra("embeddings"):
        import torch
        import transformers
    try:
        architecture = (transformers.AutoConfig.from_pretrained(name).architectures or [""])[0]
        is_retriever = architecture.endswith("ForRetrieval")  # ColPali and its kin
        model = getattr(transformers, architecture if is_retriever else "AutoModel").from_pretrained(name)
        processor = transformers.AutoProcessor.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise OpbError(f"embedding_model: cannot load {name}: {str(error).splitlines()[0]}") from error
    model = model if is_retriever else getattr(model, "vision_model", model)
    return processor, model.requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu")
