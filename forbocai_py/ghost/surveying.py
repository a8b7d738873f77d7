"""Have the body survey the level, and settle what becomes of the parts that seem apart."""

from .body import Body
from .chart import Blocker, Chart

_MOST_ISLANDS = 200
_MOST_WAYS_IN = 60
_WALL_CELLS = 4


def survey(body: Body) -> Chart | None:
    """Return the chart, or None if the player was taken away meanwhile."""
    found = body.do("survey")
    if found.get("problem") == "upset":
        return None
    if "problem" in found:
        raise body.problem(found["problem"])
    chart = Chart(found)
    if not chart.points:
        raise body.problem("no_map")
    home = chart.spread(chart.nearest(body.at, chart.points), lambda _link: True)
    islands = chart.areas(chart.points.keys() - home)
    if chart.kind in ("navigation mesh", "colliders"):
        islands = _bridge(body, chart, home, sorted(islands, key=len)[::-1])
    if chart.kind == "colliders":
        for island in islands:
            _enclose(body, chart, home, island)
    return chart


def _bridge(body: Body, chart: Chart, home: set[str], islands: list[set[str]]) -> list[set[str]]:
    """The mesh may have a way that is too narrow for cells, or that is a navigation link."""
    apart = islands[_MOST_ISLANDS:]
    for island in islands[:_MOST_ISLANDS]:
        ((one, other),) = chart.facing(island, home, 1)
        ends = [chart.points[one], chart.points[other]]
        forth, back = body.do("paths", [ends, ends[::-1]])
        for link, way in (((one, other), forth), ((other, one), back)):
            if way:
                chart.near[link[0]].append(link[1])
                chart.vias[link] = way[1:-1]
        if not forth:
            apart.append(island)
    return apart


def _enclose(body: Body, chart: Chart, home: set[str], island: set[str]) -> None:
    """Colliders leave open ground outside the walls and on top of them, and rooms behind doors."""
    pairs = chart.facing(island, home, _MOST_WAYS_IN)
    ends = [[chart.points[one], chart.points[other]] for one, other in pairs]
    if ends[0][1][1] > ends[0][0][1] + 0.5 or any("outside" in chart.marks[c] for c in island):
        chart.drop(island)
        return
    tried = set()
    for link, (one, other), seen in zip(pairs, ends, body.do("look", ends), strict=True):
        near = max(abs(a - b) for a, b in zip(one, other, strict=True)) < chart.size * _WALL_CELLS
        if near and seen and seen["name"] not in tried:
            tried.add(seen["name"])
            chart.join(*link, Blocker(**seen))
            chart.guessed.add(link)
