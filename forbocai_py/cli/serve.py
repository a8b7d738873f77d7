"""`forbocai serve`: run a Cloud Brain."""

import json
import os
import socket
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..protocol.errors import ForbocError
from ..server.options import Options, Provider
from .economy import FaiMint, RpcUrl
from .output import show

if TYPE_CHECKING:
    from fastapi import APIRouter

    from ..server.store import Store

DATABASE = Path("forboc-cloud.db")
Database = Annotated[
    Path, typer.Option(metavar="FILE", envvar="FORBOCAI_DATABASE", help="The server's SQLite file.")
]
_Price = Annotated[int, typer.Option(min=0, max=10**9, metavar="CREDITS", help="For each call.")]
_Rate = Annotated[int, typer.Option(min=1, metavar="N", help="A minute, from one address.")]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks one.")] = 8080,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    database: Database = DATABASE,
    directive_price: _Price = Options.directive_price,
    rate: _Rate = Options.rate,
    speech_url: Annotated[
        str,
        typer.Option(
            metavar="URL",
            help="An OpenAI-compatible endpoint, such as http://127.0.0.1:8081/v1. "
            "Its key is read from FORBOCAI_SPEECH_KEY.",
        ),
    ] = "",
    speech_model: Annotated[str, typer.Option(metavar="NAME", help="The model to ask for.")] = "",
    speech_body: Annotated[
        str, typer.Option(metavar="JSON", help="Fields to add to its requests. null removes one.")
    ] = "{}",
    speech_price: _Price = Options.speech_price,
    speech_rate: _Rate = Options.speech_rate,
    rpc_url: RpcUrl = "",
    fai_mint: FaiMint = "",
    treasury: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Sell credits, paid to this wallet.")
    ] = "",
    credit_price: Annotated[str, typer.Option(metavar="FAI", help="For one credit.")] = "",
    market_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run a market, with this keypair.")
    ] = None,
) -> None:
    """Run a Cloud Brain, which gives your games laws and speech."""
    try:
        from ..server.app import create_app, server_for
    except ImportError as error:
        remedy = 'Run: pip install "forbocai[server]"'
        raise ForbocError("runtime_missing", f"The server needs {error.name}.", remedy) from None
    from ..server.store import Store

    provider = _provider(speech_url, speech_model, speech_body) if speech_url else None
    options = Options(directive_price, speech_price, rate, speech_rate, provider)
    with _listening(host, port) as listener, closing(Store(database)) as store:
        routers = _economy(store, rpc_url, fai_mint, treasury, credit_price, market_key)
        app = create_app(store, options, routers)
        shown = f"[{host}]" if ":" in host else host
        show(f"Listening on http://{shown}:{listener.getsockname()[1]}")
        if not store.games():
            show(f"{database} has no game yet. Add one with: forbocai cloud add-game NAME")
        server_for(app).run([listener])


def _provider(url: str, model: str, body: str) -> Provider:
    if not url.strip().lower().startswith(("http://", "https://")):
        raise typer.BadParameter(
            "it must start with http:// or https://", param_hint="--speech-url"
        )
    try:
        fields: dict[str, Any] = {**json.loads(body)}
    except (ValueError, TypeError):
        raise typer.BadParameter("it must be a JSON object", param_hint="--speech-body") from None
    return Provider(url, model or "default", os.getenv("FORBOCAI_SPEECH_KEY", "").strip(), fields)


def _economy(
    store: "Store", rpc_url: str, fai_mint: str, treasury: str, price: str, market_key: Path | None
) -> "list[APIRouter]":
    if bool(treasury) != bool(price):
        raise typer.BadParameter("--treasury and --credit-price go together")
    if not (treasury or market_key):
        return []
    if not rpc_url:
        raise typer.BadParameter("credits and the market need --rpc-url")
    # First, as it says what to install if solders is missing.
    from .. import economy as _  # noqa: F401
    from ..server import market, purchases

    chain = purchases.Chain(rpc_url, fai_mint)
    till = purchases.Till.of(chain, treasury, price) if treasury else None
    stalls = [market.routes(store, chain, market_key)] if market_key else []
    return [purchases.routes(store, chain, till), *stalls]


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = f"Cannot listen on {host} port {port}: {error.strerror}."
        raise ForbocError("invalid_input", cause, "Choose another port.") from None
    # Connections inherit it. Without it, an answer's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
