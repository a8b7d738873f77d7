"""The routes for laws: a game asks for Directives, and its publisher changes the laws."""

import json
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from starlette.concurrency import run_in_threadpool

from ..cloud.contract import Account, Inquiry, Live, Manifest, Problem, Release, Rulings, stale
from ..logic import laws
from ..logic.facts import Facts
from ..protocol.errors import ForbocError
from .access import Player, Publisher
from .options import Options
from .releases import Releases
from .store import Store

_RELEASE = {"application/json": {"schema": {"$ref": "#/components/schemas/Release"}}}


def routes(store: Store, options: Options) -> APIRouter:
    """Return the routes. Work that grows with a release is kept off the event loop."""
    router, releases = APIRouter(prefix="/v1"), Releases(store)

    @router.get("/manifest", tags=["play"])
    async def manifest(game: Player, known: int | None = None) -> Manifest:
        """The live version, the keys that its laws read, and the prices."""
        return Manifest(
            version=game.live,
            sets=None if known == game.live else (await releases.live(game)).outlines,
            directive_price=options.directive_price,
            speech_price=options.speech_price if options.provider else None,
            paid=game.affords(options.directive_price),
        )

    @router.post("/directives", tags=["play"])
    async def directives(game: Player, inquiry: Inquiry, request: Request) -> Rulings:
        """Run a set of the live laws on an Observation."""
        if inquiry.version not in (None, game.live):
            raise stale(f"The live version is now {game.live}.")
        inquiry.agree(options.directive_price)
        found = (await releases.live(game)).sets.get((inquiry.law_set, inquiry.locale))
        if found is None:
            cause = f"No laws are published for {inquiry.law_set} ({inquiry.locale})."
            raise ForbocError("unknown_law_set", cause, "See the manifest.")
        seen, now = inquiry.observation, inquiry.observation.timestamp or 0
        own = {"event": seen.data} if seen.type == "event" else {}
        facts = Facts(inquiry.state, seen.context, **own)
        given, faults = laws.run(found.laws, facts, now)
        rulings = Rulings(
            version=game.live,
            directives=given,
            directive=laws.settle(laws.names(found.laws), given, [], [], now).directive,
            faults=list(map(Problem.of, faults)),
            watches=list(dict.fromkeys(facts.watches)),
            credits=options.directive_price,
        )
        store.charge(game, options.directive_price, await request.body() if inquiry.id else b"")
        return rulings

    @router.get("/account", tags=["publish"])
    def account(game: Publisher) -> Account:
        """The game's credits and its latest versions."""
        return releases.account(game.name)

    # FastAPI would parse a declared body on the event loop.
    @router.post(
        "/laws",
        tags=["publish"],
        openapi_extra={"requestBody": {"required": True, "content": _RELEASE}},
    )
    async def publish(game: Publisher, request: Request) -> Account:
        """Make these laws the live version."""
        content = await request.body()

        def work() -> Account:
            releases.publish(game, _release(content))
            return releases.account(game.name)

        return await run_in_threadpool(work)

    @router.put("/laws/live", tags=["publish"])
    def make_live(game: Publisher, live: Live) -> Account:
        """Go back, or forward, to a version."""
        releases.make_live(game, live.version)
        return releases.account(game.name)

    @router.get("/laws/{version}", tags=["publish"], response_model=Release)
    def read(game: Publisher, version: Annotated[int, Path(ge=0, lt=2**53)]) -> Response:
        """The laws of a version."""
        return Response(releases.read(game, version), media_type="application/json")

    return router


def _release(content: bytes) -> Release:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        remedy = "Send JSON as /openapi.json describes."
        raise ForbocError("invalid_input", "The release is not JSON.", remedy) from None
    return Release._of(fields)
