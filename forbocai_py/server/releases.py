"""A game's published laws. A version never changes, and one of them is live."""

import functools
import json
import time
from typing import NamedTuple

from ..cloud.contract import Account, LawSet, Outline, Release, Version
from ..logic import laws
from ..protocol.errors import ForbocError
from .store import Game, Store

_VERSIONS_LISTED = 200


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
        self._loaded = functools.lru_cache(maxsize=128)(self._load)

    def live(self, game: Game) -> Edition:
        """Return the version that games use."""
        return self._loaded(game.id, game.live)

    def publish(self, game: Game, release: Release) -> None:
        """Make `release` the live version. If that has the same laws, nothing changes."""
        _edition(release.sets)
        ordered = sorted(release.sets, key=lambda each: (each.name, each.locale))
        sets = json.dumps([each.to_dict() for each in ordered])
        with self._store.transaction() as connection:
            if self._text(game.id, self._store.game(game.name).live) == sets:
                return
            query = "SELECT coalesce(max(version), 0) + 1 FROM releases WHERE game = ?"
            version = connection.execute(query, (game.id,)).get
            row = (game.id, version, time.time(), release.note, len(ordered), sets)
            connection.execute("INSERT INTO releases VALUES (?, ?, ?, ?, ?, ?)", row)
            self.make_live(game, version)

    def make_live(self, game: Game, version: int) -> None:
        """Have games use `version`."""
        with self._store.transaction() as connection:
            self._text(game.id, version)
            connection.execute("UPDATE games SET live = ? WHERE id = ?", (version, game.id))

    def read(self, game: Game, version: int) -> list[LawSet]:
        """Return the sets of `version`."""
        return list(self._loaded(game.id, version).sets.values())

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
