"""What a chat request costs: by its reply, typically, and at the most."""

import math
from typing import Any

from opb.systems.contract import Cost
from opb.systems.price import Price

PIXELS_A_TOKEN = 600  # the fewest: a token is a patch of 28 × 28 pixels or more, and some vendors add a fifth

Tokens = tuple[int, int]  # in and out


def most(pixels: float, prompt: str, body: dict[str, Any]) -> Tokens:
    """For a reply that loops until its limit."""
    limit = max(int(body.get(name) or 0) for name in ("max_tokens", "max_completion_tokens"))
    return math.ceil(pixels / PIXELS_A_TOKEN) + len(prompt.encode()), limit * int(body.get("n") or 1)


def usd(price: Price, tokens_in: float, tokens_out: float) -> float | None:
    if price.input is None or price.output is None:
        return None
    return (tokens_in * price.input + tokens_out * price.output) / 1e6


def estimate(price: Price, limits: Tokens) -> float | None:
    return usd(price, min(price.tokens_in, limits[0]), min(price.tokens_out, limits[1]))


def cost(reply: Any, price: Price, limits: Tokens) -> Cost | None:
    usage = reply.get("usage") if isinstance(reply.get("usage"), dict) else {}
    # With the user's own upstream key, OpenRouter's `cost` is only its fee.
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else 0
    if isinstance(usage.get("cost"), int | float) and upstream is not None:
        return Cost(usage["cost"] + upstream)
    if (typical := estimate(price, limits)) is None:
        return None
    if usage.get("completion_tokens") is None:
        return Cost(typical, True, maybe_more=(usd(price, *limits) or 0) - typical)
    tokens_in = usage.get("prompt_tokens") or price.tokens_in
    # Google leaves reasoning out of completion_tokens, but bills it.
    tokens_out = max(usage["completion_tokens"], (usage.get("total_tokens") or 0) - tokens_in)
    return Cost(usd(price, tokens_in, tokens_out) or 0, estimated=True)
