"""Turn the corpus's games and labels into the product's own types."""

import zlib

from forbocai_py.protocol.definitions import ActionSpec, Parameter
from forbocai_py.understanding.parts import Act

from .corpus import Game, Part

_ACTS = {
    **{"D": Act.REQUEST, "Y": Act.AGREE, "H": Act.HAGGLE, "Q": Act.QUESTION},
    **{"B": Act.BROWSE, "N": Act.DECLINE, "X": Act.WITHDRAWN, "C": Act.CHAT},
}


def act_of(part: Part) -> Act | None:
    """Return the part's act, if it is known."""
    return Act.ACCEPT if part.label == "Y" and part.action else _ACTS.get(part.label)


def specs_of(game: Game) -> list[ActionSpec]:
    """Return the game's actions as a designer would give them."""
    return [
        ActionSpec(
            type=action.type,
            description=action.description,
            examples=action.examples,
            parameters=[
                Parameter(name=name, type="integer", default=1)
                if source in ("", "number")
                else Parameter(name=name, choices=game.lists.get(source, []))
                for name, source in action.parameters.items()
            ],
        )
        for action in game.actions
    ]


def is_held_out(game: Game) -> bool:
    """Whether the encoder never sees the game, so that the scorer learns how far to trust it."""
    return zlib.crc32(game.name.encode()) % 9 == 0
