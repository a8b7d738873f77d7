"""Who is asking. A route names `Player` or `Publisher` to get the game of the request's key."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..protocol.errors import ForbocError
from .store import Game, Role, Store

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _holder(request: Request, bearer: HTTPAuthorizationCredentials | None) -> tuple[Game, Role]:
    store: Store = request.app.state.store
    if found := store.holder(bearer.credentials if bearer else ""):
        return found
    cause = "The Cloud Brain does not know this key."
    raise ForbocError("invalid_key", cause, "Check it, or make one with `forbocai cloud new-key`.")


async def _player(request: Request, bearer: _Bearer) -> Game:
    return _holder(request, bearer)[0]


async def _publisher(request: Request, bearer: _Bearer) -> Game:
    game, role = _holder(request, bearer)
    if role != "publish":
        raise ForbocError("forbidden", "This is a play key.", "Use the game's publish key.")
    return game


Player = Annotated[Game, Depends(_player)]
Publisher = Annotated[Game, Depends(_publisher)]
