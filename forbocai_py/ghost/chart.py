"""A survey of the level as a graph, and the ways across it. No I/O."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .body import Point

Link = tuple[str, str]


class Blocker(NamedTuple):
    """A collider, by its path in the level. An `invisible` one is fixed, and has no picture."""

    name: str
    invisible: bool


class Chart:
    """Cells by name. Links are what the level's map promises, whatever physics has put there."""

    def __init__(self, survey: Mapping[str, Any]) -> None:
        self.kind: str = survey["kind"]
        self.flat: bool = survey["flat"]
        self.size: float = survey["size"]
        self.bounds: list[Point] = survey["bounds"]
        self.points: dict[str, Point] = {}
        self.marks: dict[str, set[str]] = {}
        self.filled: dict[str, Blocker] = {}
        self.crossed: dict[Link, Blocker] = {}
        self.near: dict[str, list[str]] = defaultdict(list)
        # The corners of a link that is not straight.
        self.vias: dict[Link, list[Point]] = {}
        # Links that the map does not promise, into parts that it leaves out.
        self.guessed: set[Link] = set()
        for name, point, filler, marks in survey["cells"]:
            self.points[name], self.marks[name] = tuple(point), set(marks)
            if filler:
                self.filled[name] = Blocker(**filler)
        for one, other, crossing in survey["links"]:
            self.join(one, other, crossing and Blocker(**crossing))
        self.exits = [self._within(*box) for box in survey["exits"]["boxes"] if self.points]
        self.announces_finish: bool = survey["exits"]["announced"]

    def join(self, one: str, other: str, blocker: Blocker | None = None) -> None:
        """Link two cells, both ways."""
        for link in ((one, other), (other, one)):
            self.near[link[0]].append(link[1])
            if blocker:
                self.crossed[link] = blocker

    def drop(self, cells: Collection[str]) -> None:
        """Forget `cells`, which no other is linked to."""
        for cell in cells:
            del self.points[cell]

    def blocker(self, link: Link) -> Blocker | None:
        """Return what physics has in the way of a step."""
        return self.crossed.get(link) or self.filled.get(link[1])

    def shown(self, point: Sequence[float]) -> list[float]:
        """Return a point as the level's own two or three numbers."""
        return [round(value, 2) for value in (point[::2] if self.flat else point)]

    def nearest(self, point: Sequence[float], cells: Iterable[str]) -> str:
        """Return which of `cells` is nearest to `point`."""
        return min(cells, key=lambda cell: (math.dist(self.points[cell], point), cell))

    def middle(self, cells: Collection[str]) -> Point:
        """Return the point of the cell that is nearest the middle of `cells`."""
        centre = np.mean([self.points[cell] for cell in sorted(cells)], axis=0)
        return self.points[self.nearest(centre.tolist(), cells)]

    def facing(self, area: Iterable[str], others: Collection[str], most: int) -> list[Link]:
        """Pair up to `most` cells of `area` with the nearest of `others`, closest pairs first."""
        names = sorted(others)
        spots = np.array([self.points[name] for name in names])
        cells = sorted(area)
        pairs = []
        for cell in cells[:: max(1, len(cells) * len(names) // 20_000_000)]:
            distances = np.linalg.norm(spots - self.points[cell], axis=1)
            pairs.append((float(distances.min()), names[distances.argmin()], cell))
        return [(other, cell) for _, other, cell in sorted(pairs)[:most]]

    def spread(self, start: str, passable: Callable[[Link], bool]) -> set[str]:
        """Return the cells that can be reached from `start`."""
        found, waiting = {start}, [start]
        while waiting:
            cell = waiting.pop()
            for other in self.near[cell]:
                if other not in found and passable((cell, other)):
                    found.add(other)
                    waiting.append(other)
        return found

    def areas(self, cells: Collection[str]) -> list[set[str]]:
        """Split `cells` into the areas that their own links join."""
        found: list[set[str]] = []
        seen: set[str] = set()
        for cell in sorted(cells):
            if cell not in seen:
                found.append(self.spread(cell, lambda link: link[1] in cells))
                seen |= found[-1]
        return found

    def route(
        self,
        start: str,
        wanted: Container[str],
        steps: Callable[[str], Iterable[str]],
        rank: Callable[[str], Any],
    ) -> list[str] | None:
        """Return the cells after `start` to the nearest `wanted` one, the lowest `rank` first."""
        came, depth = {start: start}, {start: 0}
        waiting = deque([start])
        found: list[str] = []
        while waiting and not (found and depth[waiting[0]] > depth[found[0]]):
            cell = waiting.popleft()
            if cell in wanted:
                found.append(cell)
            for other in () if found else steps(cell):
                if other not in came:
                    came[other], depth[other] = cell, depth[cell] + 1
                    waiting.append(other)
        if not found:
            return None
        way = [min(found, key=rank)]
        while way[-1] != start:
            way.append(came[way[-1]])
        return way[-2::-1]

    def _within(self, low: Point, high: Point) -> "Exit":
        centre = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
        reach = (self.size * 0.6, max(self.size, 1.5), self.size * 0.6)
        around = {
            cell
            for cell, point in self.points.items()
            if all(a - r <= v <= b + r for a, v, b, r in zip(low, point, high, reach, strict=True))
        }
        door = self.nearest(centre, self.points.keys() - self.filled.keys() or self.points)
        return Exit(door, around | {door}, (centre[0], self.points[door][1], centre[2]))


class Exit(NamedTuple):
    """The cell nearest an exit, all from which the player could touch it, and its middle."""

    door: str
    around: set[str]
    middle: Point
