"""The route for speech, which keeps the provider's key from the game."""

from collections.abc import AsyncIterable, AsyncIterator
from contextlib import aclosing, asynccontextmanager

from fastapi import APIRouter, Depends, FastAPI
from fastapi.sse import EventSourceResponse

from ..cloud.contract import Piece, Problem, Script, no_speech, unpaid
from ..protocol.errors import ForbocError
from .access import Player
from .options import Options
from .provider import Relay
from .store import Store


def routes(store: Store, options: Options) -> APIRouter:
    """Return the route. Without a provider, it answers `no_speech`."""
    relay, price = options.provider and Relay(options.provider), options.speech_price

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        if relay:
            await relay.close()

    async def admit(game: Player) -> None:
        if relay is None:
            raise no_speech()
        if not game.affords(price):
            raise unpaid()

    router = APIRouter(prefix="/v1", lifespan=lifespan, dependencies=[Depends(admit)])

    @router.post("/speech", tags=["play"], response_class=EventSourceResponse)
    async def speech(game: Player, script: Script) -> AsyncIterable[Piece]:
        """Stream a line. It is charged at once, and refunded if the provider fails or is late."""
        assert relay
        charged = False
        try:
            script.agree(price)
            store.charge(game, price)
            charged = True
            yield Piece(credits=price)
            async with aclosing(relay.pieces(script)) as pieces:
                async for piece in pieces:
                    yield piece.model_copy(update={"credits": price})
        except ForbocError as error:
            if charged:
                store.refund(game, price)
            yield Piece(done=True, problem=Problem.of(error))

    return router
