"""Publish a game's laws to its Cloud Brain, and go back to earlier ones."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ..cloud.contract import Account, LawSet, Live, Release
from ..cloud.link import Link, parsed
from ..protocol.errors import ForbocError
from .godot import answer_of

_SECONDS = 60


class Gathered(NamedTuple):
    """A project's laws, the places of agents that have no name to go by, and its server."""

    sets: list[LawSet]
    nameless: list[str]
    api_url: str

    def notes(self, before: Account, after: Account) -> list[str]:
        """Return what was not published."""
        same = ["The live version already has these laws."] * (before.live == after.live)
        return same + [f"Left out {place}: give it a Law Set." for place in self.nameless]


def gather(godot: str, project: Path) -> Gathered:
    """Read the laws of every agent in the project's saved scenes."""
    answer, log = answer_of(godot, project, "dump_laws.gd")
    if answer["damaged"]:
        cause = f"Godot cannot load {answer['damaged'][0]}, so nothing was published.{log}"
        raise ForbocError("damaged_scene", cause, "Mend it in the editor.")
    found: dict[tuple[str, str], tuple[str, LawSet]] = {}
    nameless = []
    for agent in answer["agents"]:
        place = agent["place"].removeprefix(". in ")
        if not (name := next(filter(None, map(str.strip, agent["names"])), "")):
            nameless.append(place)
            continue
        for locale, laws in agent["laws"].items():
            own = LawSet(name=name, locale=locale, laws=laws)
            first, theirs = found.setdefault((name, locale), (place, own))
            if theirs != own:
                cause = f"{first} and {place} both go by '{name}', but their laws differ."
                raise ForbocError("invalid_definition", cause, "Give one of them its own Law Set.")
    if not found:
        cause = f"No saved scene has an agent with a name.{log}"
        remedy = "Give an agent a Law Set, an Agent ID or a display name."
        raise ForbocError("invalid_definition", cause, remedy)
    return Gathered([each for _place, each in found.values()], nameless, answer["apiUrl"])


class Publisher(NamedTuple):
    """Each method returns the game's account as it then is."""

    api_url: str
    key: str

    def account(self) -> Account:
        """Change nothing."""
        return self._ask("GET", "/v1/account", None)

    def publish(self, release: Release) -> Account:
        """Make `release` the live version, unless that has the same laws."""
        return self._ask("POST", "/v1/laws", release.to_dict())

    def roll_back(self, version: int | None) -> Account:
        """Make `version` the live one. It is by default the one before that."""
        if version is None:
            version = max(self.account().live - 1, 0)
        return self._ask("PUT", "/v1/laws/live", Live(version=version).to_dict())

    def _ask(self, method: str, path: str, body: object) -> Account:
        with closing(Link(self.api_url, self.key)) as link:
            return parsed(Account, link.ask(method, path, body, _SECONDS))


def standing(account: Account) -> str:
    """Return a game's live version and credits, in words."""
    live = f"Version {account.live} is live" if account.live else "Games use their own laws"
    left = "it needs none" if account.credits is None else f"has {account.credits:,} left"
    joiner = "but" if account.credits is None else "and"
    return f"{live}. {account.game} has used {account.spent:,} credits, {joiner} {left}."
