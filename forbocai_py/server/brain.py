"""The routes for laws: a game asks for Directives, and its publisher changes the laws."""

from typing import Annotated

from fastapi import APIRouter, Path, Request

from ..cloud.contract import Account, Inquiry, Live, Manifest, Problem, Release, Rulings, stale
from ..logic import laws
from ..logic.facts import Facts
from ..protocol.errors import ForbocError
from .access import Player, Publisher
from .options import Options
from .releases import Releases
from .store import Store


def routes(store: Store, options: Options) -> APIRouter:
    """Return the routes. Those that games call are quick, and so stay on the event loop."""
    router, releases = APIRouter(prefix="/v1"), Releases(store)

    @router.get("/manifest", tags=["play"])
    async def manifest(game: Player, known: int | None = None) -> Manifest:
        """The live version, the keys that its laws read, and the prices."""
        return Manifest(
            version=game.live,
            sets=None if known == game.live else releases.live(game).outlines,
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
        found = releases.live(game).sets.get((inquiry.law_set, inquiry.locale))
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

    @router.post("/laws", tags=["publish"])
    def publish(game: Publisher, release: Release) -> Account:
        """Make these laws the live version."""
        releases.publish(game, release)
        return releases.account(game.name)

    @router.put("/laws/live", tags=["publish"])
    def make_live(game: Publisher, live: Live) -> Account:
        """Go back, or forward, to a version."""
        releases.make_live(game, live.version)
        return releases.account(game.name)

    @router.get("/laws/{version}", tags=["publish"])
    def read(game: Publisher, version: Annotated[int, Path(ge=0, lt=2**53)]) -> Release:
        """The laws of a version."""
        return Release(sets=releases.read(game, version))

    return router
