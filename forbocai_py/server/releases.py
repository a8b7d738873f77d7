"""A game's published laws. A version never changes, and one of them is live."""

import asyncio
import json
import threading
import time
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ..cloud.contract import Account, LawSet, Outline, Release, Version
from ..logic import laws
from ..protocol.errors import ForbocError
from .store import Game, Store

_VERSIONS_LISTED = 200
_EDITIONS_KEPT = 128
_LOADERS = 8


class Edition(NamedTuple):
    """One version's sets by name and locale, and what games are told of them."""

    sets: dict[tuple[str, str], LawSet]
    outlines: list[Outline]


def _edition(sets: list[LawSet]) -> Edition:
    edition = Edition({}, [])
    for each in sets:
        try:
            reads = laws.reads(each.laws)
        except ForbocError as error:
            cause = f"Nothing was published. In the laws of {each.name}: {error.cause}"
            raise ForbocError(error.code, cause, error.remedy) from None
        if edition.sets.setdefault((each.name, each.locale), each) is not each:
            cause = f"Two law sets have the name {each.name} and the locale {each.locale}."
            raise ForbocError("invalid_definition", cause, "Rename one.")
        names = laws.names(each.laws)
        outline = Outline(name=each.name, locale=each.locale, laws=names, reads=reads)
        edition.outlines.append(outline)
    return edition


class Releases:
    """Version 0 has no laws, so that games fall back on their own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._editions: OrderedDict[tuple[int, int], Future[Edition]] = OrderedDict()
        self._lock = threading.Lock()
        self._loaders = ThreadPoolExecutor(_LOADERS, "forboc-laws")

    async def live(self, game: Game) -> Edition:
        """Return the version that games use. Other requests go on while it is read."""
        loading = self._loading(game.id, game.live)
        if loading.done():
            return loading.result()
        return await asyncio.shield(asyncio.wrap_future(loading))

    def publish(self, game: Game, release: Release) -> None:
        """Make `release` the live version. If that has the same laws, nothing changes."""
        ordered = sorted(release.sets, key=lambda each: (each.name, each.locale))
        ready: Future[Edition] = Future()
        ready.set_result(_edition(ordered))
        # A set at a time, as no other thread runs during one call of json.dumps.
        sets = f"[{', '.join(json.dumps(each.to_dict()) for each in ordered)}]"
        with self._store.transaction() as connection:
            if self._text(game.id, self._store.game(game.name).live) == sets:
                return
            query = "SELECT coalesce(max(version), 0) + 1 FROM releases WHERE game = ?"
            version = connection.execute(query, (game.id,)).get
            row = (game.id, version, time.time(), release.note, len(ordered), sets)
            connection.execute("INSERT INTO releases VALUES (?, ?, ?, ?, ?, ?)", row)
            self._switch(game, version)
        with self._lock:
            self._keep((game.id, version), ready)

    def make_live(self, game: Game, version: int) -> None:
        """Have games use `version`, once it has been read."""
        self._loading(game.id, version).result()
        self._switch(game, version)

    def read(self, game: Game, version: int) -> str:
        """Return `version` as the JSON of a `Release`."""
        return f'{{"sets": {self._text(game.id, version)}, "note": ""}}'

    def account(self, name: str) -> Account:
        """Return a game's credits, and its latest versions, newest first."""
        with self._store.reading() as connection:
            game = self._store.game(name)
            query = """SELECT version, note, published_at, set_count FROM releases
                WHERE game = ? ORDER BY version DESC LIMIT ?"""
            rows = connection.execute(query, (game.id, _VERSIONS_LISTED)).fetchall()
        versions = [
            Version(version=number, note=note, published_at=at, sets=sets, live=number == game.live)
            for number, note, at, sets in rows
        ]
        credits = game.credits if game.metered else None
        return Account(
            game=game.name, credits=credits, spent=game.spent, live=game.live, versions=versions
        )

    def _switch(self, game: Game, version: int) -> None:
        with self._store.transaction() as connection:
            connection.execute("UPDATE games SET live = ? WHERE id = ?", (version, game.id))

    def _loading(self, game: int, version: int) -> Future[Edition]:
        """Each version is read once, however many ask for it. A failure is tried again."""
        with self._lock:
            found = self._editions.get((game, version))
            if found is None or (found.done() and found.exception()):
                found = self._loaders.submit(self._load, game, version)
            self._keep((game, version), found)
            return found

    def _keep(self, key: tuple[int, int], edition: Future[Edition]) -> None:
        self._editions[key] = edition
        self._editions.move_to_end(key)
        if len(self._editions) > _EDITIONS_KEPT:
            self._editions.popitem(last=False)

    def _load(self, game: int, version: int) -> Edition:
        return _edition([LawSet._of(each) for each in json.loads(self._text(game, version))])

    def _text(self, game: int, version: int) -> str:
        with self._store.reading() as connection:
            query = "SELECT sets FROM releases WHERE game = ? AND version = ?"
            text = connection.execute(query, (game, version)).get if version else "[]"
        if text is None:
            remedy = "See `forbocai cloud versions`."
            raise ForbocError("unknown_version", f"There is no version {version}.", remedy)
        return str(text)
