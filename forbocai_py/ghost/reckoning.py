"""Work out what a walk has shown: the floor, the parts of it that were missed, and why."""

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


class Reckoning:
    """`floor` leaves out the cells that turned out to be furniture, walls or the exit."""

    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._chart = chart = walker.chart
        self._walked = walked = walker.visits.keys() & chart.points.keys()
        self._bumped = {cell for _, cell in walker.bumps} - walked
        trodden = {mark for cell in walked - {walker.home} for mark in chart.marks[cell]}
        # A grid game's walls have no collider, so they are known by their tiles.
        kinds = {mark for cell in self._bumped for mark in chart.marks[cell]} - trodden
        kinds.discard("outside")
        self._walls = {cell for cell in chart.points if chart.marks[cell] & kinds} - walked
        beside = chart.filled.keys() | self._bumped | self._walls | walker.exits
        self.floor = (chart.points.keys() - beside) | walked
        self._missed = chart.areas(self.floor - walked)

    @property
    def coverage(self) -> float:
        """The share of the floor that was walked."""
        return len(self._walked) / len(self.floor) if self.floor else 0

    def barriers(self) -> list[Barrier]:
        """Return the nearest way into each missed area that the map joins to what was walked."""
        found = [self._barrier(area) for area in self._missed if self._matters(area)]
        return [each for each in found if each and not self._is_shunned(each.link[1])]

    def unreachable(self) -> list[set[str]]:
        """Return the areas that nothing joins to the rest."""
        chart, home = self._chart, self._walker.home
        joined = chart.spread(home, lambda link: self._is_promised(link, chart.guessed))
        for cell in self._walked - joined:
            if cell not in joined:
                joined |= chart.spread(cell, lambda link: self._is_promised(link, chart.guessed))
        return [
            area
            for area in self._missed
            if self._matters(area) and not area & joined and not self._barrier(area)
        ]

    def invisible_walls(self) -> Iterator[tuple[Link, Blocker]]:
        """Yield a step into each collider that has no picture, and floor on both sides."""
        walls: dict[Blocker, list[Link]] = {}
        for link, blocker in self._chart.crossed.items():
            if blocker.invisible and link[0] in self._walked and self._is_mistaken(link):
                walls.setdefault(blocker, []).append(link)
        for blocker, links in walls.items():
            middle = self._chart.middle({one for one, _ in links})
            yield (
                min(links, key=lambda link: math.dist(self._chart.points[link[0]], middle)),
                blocker,
            )

    def _matters(self, area: set[str]) -> bool:
        return len(area) >= _LEAST_CELLS or any(each.door in area for each in self._chart.exits)

    def _is_shunned(self, cell: str) -> bool:
        return cell in self._walker.hazards or cell in self._walker.exits

    def _is_promised(self, link: Link, guessed: set[Link]) -> bool:
        return link[1] not in self._walls and link not in guessed

    def _barrier(self, area: set[str]) -> Barrier | None:
        chart = self._chart
        doubted = {link for link in chart.guessed if not self._is_mistaken(link)}

        def steps(cell: str) -> list[str]:
            ways = [(other, cell) for other in chart.near[cell] if other in chart.points]
            return [way[0] for way in ways if self._is_promised(way, doubted)]

        def is_way_in(link: Link) -> bool:
            return link[1] not in self._walked and link[1] not in self._walls

        region = chart.spread(min(area), lambda link: is_way_in(link) and link[::-1] not in doubted)
        doors = [
            (other, cell)
            for cell in sorted(region)
            for other in steps(cell)
            if other in self._walked
        ]
        if not doors:
            return None
        if any(map(self._is_shunned, {*region, *(one for one, _ in doors)})):
            return Barrier((doors[0][0], next(iter(self._shunned_of(region, doors)))), None, area)
        middle = chart.middle({cell for _, cell in doors})
        link = min(doors, key=lambda door: math.dist(chart.points[door[1]], middle))
        return Barrier(link, chart.blocker(link), area)

    def _shunned_of(self, region: set[str], doors: list[Link]) -> list[str]:
        return sorted(filter(self._is_shunned, {*region, *(one for one, _ in doors)}))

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
