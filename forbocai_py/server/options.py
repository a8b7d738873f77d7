"""How a server is set up."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Provider:
    """An OpenAI-compatible endpoint. `body` is added to each request. None removes a field."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    body: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Options:
    """Prices are in credits. Rates are what one address may ask for in a minute."""

    directive_price: int = 1
    speech_price: int = 10
    rate: int = 3000
    speech_rate: int = 60
    provider: Provider | None = None
