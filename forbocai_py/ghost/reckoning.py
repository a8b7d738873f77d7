"""Work out what a walk has shown: the floor, the parts of it that were missed, and why."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

from .chart import Blocker, Chart, Link
from .walker import Walker

# A smaller gap behind the furniture is no fault.
_LEAST_CELLS = 4
_WALL_CELLS = 4


class Barrier(NamedTuple):
    """A step that keeps the player from an area that the map says can be reached."""

    link: Link
    blocker: Blocker | None
    area: set[str]
    width: int


class Reckoning:
    """`floor` leaves out the cells that turned out to be furniture, walls or the exit."""

    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._chart = chart = walker.chart
        self._walked = walked = walker.visits.keys() & chart.points.keys()
        self._bumped = {cell for _, cell in walker.bumps} - walked
        # A grid game's walls have no collider, so they are known by their tiles.
        kinds = {mark for cell in self._bumped for mark in chart.marks[cell]} - walker.trodden
        kinds.discard("outside")
        self._walls = {cell for cell in chart.points if chart.marks[cell] & kinds} - walked
        beside = chart.filled.keys() | self._bumped | self._walls | walker.exits
        self.floor = (chart.points.keys() - beside) | walked
        missed = chart.areas(self.floor - walked - walker.hazards)
        self._missed = list(filter(self._matters, missed))

    @property
    def coverage(self) -> float:
        """The share of the floor that was walked."""
        return len(self._walked) / len(self.floor) if self.floor else 0

    def barriers(self) -> list[Barrier]:
        """Return the way into each missed area that the map joins to what was walked."""
        return [each for each in self._barriers if not self._is_fence(each)]

    def unreachable(self) -> list[set[str]]:
        """Return the areas that nothing joins to the rest."""
        joined: set[str] = set()
        for cell in self._walked:
            if cell not in joined:
                joined |= self._chart.spread(cell, self._is_promised)
        fenced = [each.area for each in self._barriers if self._is_fence(each)]
        return fenced + [area for area in self._missed if not area & joined]

    def invisible_walls(self) -> Iterator[tuple[Link, Blocker]]:
        """Yield a step into each collider that has no picture, and floor on both sides."""
        walls: dict[Blocker, list[Link]] = {}
        for link, blocker in self._chart.crossed.items():
            if blocker.invisible and link[0] in self._walked and self._is_mistaken(link):
                walls.setdefault(blocker, []).append(link)
        return ((self._central(links), blocker) for blocker, links in walls.items())

    @functools.cached_property
    def _barriers(self) -> list[Barrier]:
        return [found for area in self._missed if (found := self._barrier(area))]

    def _is_fence(self, barrier: Barrier) -> bool:
        """Floor tiles often go on under a wall, which is wider than any door."""
        seen = barrier.blocker is not None and not barrier.blocker.invisible
        return seen and self._chart.kind == "tile grid" and barrier.width > _WALL_CELLS

    def _matters(self, area: set[str]) -> bool:
        return len(area) >= _LEAST_CELLS or any(each.door in area for each in self._chart.exits)

    def _is_promised(self, link: Link) -> bool:
        doubted = link in self._chart.guessed and not self._is_mistaken(link)
        return not (doubted or link[1] in self._walls)

    def _barrier(self, area: set[str]) -> Barrier | None:
        """What lies past a hazard or an exit was left alone on purpose."""
        chart, shunned = self._chart, self._walker.hazards | self._walker.exits

        def is_within(link: Link) -> bool:
            return self._is_promised(link) and not (link[1] in self._walked or link[1] in shunned)

        region = chart.spread(min(area), is_within)
        doors = [
            (other, cell)
            for cell in sorted(region)
            for other in chart.near[cell]
            if other in self._walked and other not in shunned and self._is_promised((other, cell))
        ]
        if not doors:
            return None
        unseen = [door for door in doors if (found := chart.blocker(door)) and found.invisible]
        link = self._central(unseen or doors)
        return Barrier(link, chart.blocker(link), area, len(unseen or doors))

    def _central(self, links: list[Link]) -> Link:
        middle = self._chart.middle({cell for _, cell in links})
        points = self._chart.points
        return min(links, key=lambda link: sum(math.dist(points[cell], middle) for cell in link))

    def _is_mistaken(self, link: Link) -> bool:
        """Whether the collider across `link` stands where the level means there to be none."""
        chart = self._chart
        if link in chart.guessed:
            others = (chart.crossed[each] for each in chart.guessed)
            return chart.crossed[link].invisible and not all(each.invisible for each in others)
        return chart.kind != "colliders" and _leads_through(chart, link)


def _leads_through(chart: Chart, link: Link) -> bool:
    """Whether going straight on through `link` comes to open floor."""

    def way(one: str, other: str) -> list[float]:
        step = [b - a for a, b in zip(chart.points[one], chart.points[other], strict=True)]
        return [value / (math.hypot(*step) or 1) for value in step]

    ahead, cell = way(*link), link[1]
    for _ in range(_WALL_CELLS):
        if cell not in chart.filled:
            return True
        onward = [other for other in chart.near[cell] if math.dist(way(cell, other), ahead) < 0.5]
        if not onward:
            break
        cell = onward[0]
    return False
