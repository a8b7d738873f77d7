"""Get the player from cell to cell, and deal with what befalls it on the way."""

import math
import random
import re
from collections import Counter
from collections.abc import Collection, Container, Iterator

from .balance import Tally
from .body import Body, Over, Point
from .chart import Chart, Link
from .results import Finding, Kind
from .surveying import survey

STUCK_SECONDS = 60
_RESPAWN_SECONDS = 5
_MOST_RESTARTS = 50
# One order is no longer than this, so that the timeout is kept.
_LEG_CELLS = 12
_SAME_PLACE_CELLS = 4
_DROP_METRES = 3
_LOSING = re.compile(r"(?i)game_?over|death|died|dead|lose|lost|defeat")


class Restarted(Exception):
    """The level has begun again, so what was picked up or opened is as it was."""


class Walker:
    """`cell` is where the player stands, or None if that is off the chart."""

    chart: Chart
    home: str

    def __init__(self, body: Body, tally: Tally) -> None:
        self.body = body
        self.random = random.Random(body.plan.seed)
        self.cell: str | None = None
        self.visits: Counter[str] = Counter()
        # The cells to walk for the first time, which a survey sets.
        self.unwalked: set[str] = set()
        self.trodden: set[str] = set()
        self.paths: list[list[Point]] = [[]]
        self.findings: list[Finding] = []
        self.finished = False
        # Steps that failed though nothing was seen in their way, since the last survey.
        self.bumps: set[Link] = set()
        self.hazards: set[str] = set()
        self.exits: set[str] = set()
        self.gained_at = 0.0
        self.aim: str | None = None
        self._tally = tally
        self._portals: dict[str, str] = {}
        self._mishaps: Counter[object] = Counter()
        self._restarts = 0
        self._heard = 0
        self._ready = False

    def survey(self) -> None:
        """Chart the level as it is now."""
        while (chart := survey(self.body)) is None:
            if not self._ready:
                raise self.body.problem("player_not_found")
            self._recover(self.body.at, self.body.frame)
        self.chart = chart
        self.bumps.clear()
        self.unwalked = chart.points.keys() - self.visits.keys() - chart.filled.keys()
        if not self._ready:
            self._ready, self._heard = True, len(self.body.events)
            self.home = chart.nearest(self.body.at, self.unwalked or chart.points)
            self._stand(self.home)
        elif self.cell not in chart.points:
            self._locate()

    def is_open(self, link: Link) -> bool:
        """Whether a step is worth trying."""
        return not (
            link in self.bumps
            or link[1] in self.hazards
            or link[1] in self.exits
            or self._portals.get(link[1]) in self.hazards
            or self.chart.blocker(link)
        )

    def go(self, wanted: Container[str], *, tapping: bool = False) -> bool:
        """Walk to the nearest of `wanted`. Returns whether any could be reached."""
        while self.cell is not None:
            route = self.chart.route(self.cell, wanted, self._steps, self._rank)
            if route is None:
                return False
            if not route or (
                self._follow(route[:_LEG_CELLS], tapping) and len(route) <= _LEG_CELLS
            ):
                return True
        return False

    def push(self, point: Point) -> bool:
        """Press towards `point`, tapping the buttons, and step back if it is not reached."""
        walked = self.body.do("walk", [point], True)
        if walked["ended"] in ("upset", "astray"):
            self._recover(tuple(walked["mark"]), walked["frame"])
        elif walked["reached"] or self.cell is None:
            self._locate()
        return bool(walked["reached"])

    def flag(self, kind: Kind, message: str, at: Point, frame: int = 0, subject: str = "") -> None:
        """Add a finding, unless it is known."""
        if not self.knows(kind, at):
            frame = frame or self.body.frame
            time, position = round(frame / self.body.rate, 2), self.chart.shown(at)
            where = {"position": position, "time": time, "frame": frame}
            self.findings.append(Finding(kind=kind, message=message, subject=subject, **where))

    def knows(self, kind: Kind, at: Point) -> bool:
        """Whether there is such a finding near `at`."""
        place, reach = self.chart.shown(at), self.chart.size * _SAME_PLACE_CELLS
        return any(f.kind == kind and math.dist(f.position, place) < reach for f in self.findings)

    def restart(self) -> None:
        """Begin the level again, as a player would from the menu."""
        self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            raise Over("restarts")
        if problem := self.body.do("open"):
            raise self.body.problem(problem)
        self._begin_again()

    def _begin_again(self) -> None:
        self._heard = len(self.body.events)
        self.paths.append([])
        self.cell = None
        raise Restarted

    def _steps(self, cell: str) -> Iterator[str]:
        if self._portals.get(cell) in self.chart.points and cell != self.cell:
            return iter([self._portals[cell]])
        return (other for other in self.chart.near[cell] if self.is_open((cell, other)))

    def _rank(self, cell: str) -> tuple[int, float]:
        """Corners first, or each would be left behind for a journey of its own."""
        return sum(other in self.unwalked for other in self.chart.near[cell]), self.random.random()

    def _stand(self, cell: str) -> None:
        if cell not in self.visits:
            self.gained_at = self.body.seconds
            # A grid game may keep a tile under the player, so the first cell tells nothing.
            self.trodden |= self.chart.marks[cell] if self.visits else set()
        self.cell = cell
        self.visits[cell] += 1
        self.unwalked.discard(cell)
        self.paths[-1].append(self.chart.points[cell])

    def _locate(self) -> None:
        chart, at = self.chart, self.body.at
        cell = chart.nearest(at, chart.points.keys() - chart.filled.keys() or chart.points)
        away = math.dist(chart.points[cell], at)
        if away <= chart.size * 0.5:
            self._stand(cell)
        else:
            self.cell = cell if away <= max(chart.size * 1.2, 1.0) else None

    def _follow(self, route: list[str], tapping: bool) -> bool:
        steps: list[tuple[str, bool, Point]] = []
        for link in zip([self.cell or "", *route], route, strict=False):
            steps += [(link[1], False, via) for via in self.chart.vias.get(link, [])]
            steps.append((link[1], True, self.chart.points[link[1]]))
        walked = self.body.do("walk", [point for _, _, point in steps], tapping)
        for cell, is_last, _ in steps[: walked["reached"]]:
            if is_last:
                self._stand(cell)
        if not walked["ended"]:
            return True
        self.aim = steps[walked["reached"]][0]
        link = (self.cell or "", self.aim)
        if walked["ended"] == "blocked":
            self.bumps.add(link)
            back = self.body.do("walk", [self.chart.points[link[0]]], False)
            if back["ended"] == "blocked":
                self._locate()
            elif back["ended"]:
                self._recover(tuple(back["mark"]), back["frame"])
        else:
            self._mishaps[link] += 1
            if self._mishaps[link] >= 3 and self.aim not in self._portals:
                self.bumps.add(link)
            self._recover(tuple(walked["mark"]), walked["frame"])
        return False

    def _news(self) -> dict[str, str]:
        events, self._heard = self.body.events[self._heard :], len(self.body.events)
        return {event.kind: event.subject for event in events}

    def _recover(self, mark: Point, frame: int) -> None:
        """Wait to see what became of a player that was last under control at `mark`."""
        body, chart = self.body, self.chart
        spot = chart.nearest(mark, chart.points)
        news, lowest = self._news(), body.at[1]
        if not news.keys() & {"finished", "left", "moved", "reloaded", "spawned"}:
            dying = "death" in news or body.presence == "gone"
            lowest = body.do("wait", _RESPAWN_SECONDS, False, not dying)
            news |= self._news()
        if "finished" in news or ("left" in news and not self._has_lost(news)):
            self._finish(spot)
        self._await_player(news, mark)
        returned = "moved" in news and math.dist(body.at, chart.points[self.home]) < chart.size * 2
        died = returned or bool(news.keys() & {"death", "left", "reloaded", "spawned"})
        dropped = died and lowest < min(p[1] for p in chart.points.values()) - _DROP_METRES
        if fell := dropped or self._is_outside():
            self.flag("fall", "The player fell out of the world here.", mark, frame)
        if died or fell or body.presence == "gone":
            self._tally.infer_death(body.seconds)
            self._mishaps[spot] += 1
            self._stand(spot)
            if fell or self._mishaps[spot] >= 2:
                self.hazards |= {spot} - {self.home}
            # A step may be fatal before its cell is nearer than the last.
            if self._mishaps[spot] >= 3 and self.aim:
                self.hazards |= {self.aim} - {self.home}
            if "reloaded" in news:
                self._begin_again()
            if not news.keys() & {"moved", "spawned"} or self._is_outside():
                self.restart()
        elif "moved" in news:
            self._stand(spot)
            self._portals[spot] = chart.nearest(body.at, chart.points)
        self.paths.append([])
        self._locate()

    def _await_player(self, news: dict[str, str], mark: Point) -> None:
        """A battle or a cutscene may have taken the player out of the tree."""
        body, began = self.body, self.body.seconds
        while body.presence == "away" and "left" not in news and "death" not in news:
            if body.seconds - began > STUCK_SECONDS:
                message = "A potential dead end: the player left the scene and did not come back."
                self.flag("dead_end", message, mark)
                self.hazards |= {self.aim or self.home} - {self.home}
                self.restart()
            body.do("wait", _RESPAWN_SECONDS, True, False)
            news |= self._news()

    def _has_lost(self, news: dict[str, str]) -> bool:
        return "death" in news or bool(_LOSING.search(news["left"].rpartition("/")[2]))

    def _finish(self, spot: str) -> None:
        self.finished = True
        self._stand(spot)
        self.end_at([spot, *self.chart.near[spot]])

    def end_at(self, cells: Collection[str]) -> None:
        """The level ends at `cells`. Play it again without them, if there is more to see."""
        known = self.exits
        self.exits = known | set(cells) | {c for each in self.chart.exits for c in each.around}
        self.exits.discard(self.home)
        left = self.unwalked & self.chart.spread(self.home, self.is_open)
        if not left or self.exits == known or self.body.plan.goal == "reach_exit":
            raise Over("finished")
        self.restart()

    def _is_outside(self) -> bool:
        corners = [*self.chart.bounds, *self.chart.points.values()]
        margin = self.chart.size * 4
        return self.body.presence == "here" and not all(
            min(values) - margin <= value <= max(values) + margin
            for value, values in zip(self.body.at, zip(*corners, strict=True), strict=True)
        )
