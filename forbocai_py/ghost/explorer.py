"""Walk all of a level, knock on whatever is shut, and leave by the exit."""

from contextlib import suppress
from typing import Any

from .balance import Tally
from .body import Body, Over, Point
from .chart import Link
from .reckoning import Reckoning
from .results import Heat
from .walker import STUCK_SECONDS, Restarted, Walker

# A place that cannot be left is a trap if it is under this share of the level.
_PEN_SHARE = 0.25


class Explorer:
    """A round surveys the level and walks what is new. One that gains nothing looks for why."""

    def __init__(self, body: Body, tally: Tally) -> None:
        self.walker = Walker(body, tally)
        self._controls = ""
        self._body = body
        self._knocked: set[str] = set()
        self._searched = False
        self._left_once = False

    def play(self) -> None:
        """Play until there is nothing left to try."""
        found = self._body.do("find_controls")
        if "problem" in found:
            raise self._body.problem(found["problem"], found.get("detail", ""))
        self._controls = found["controls"]
        while True:
            self._knocked, self._searched = set(), False
            with suppress(Restarted):
                while self._round():
                    pass
                return

    def report(self, ending: str) -> dict[str, Any]:
        """Return the run's fields, given how it ended."""
        walker = self.walker
        stuck = ending == "restarts" or any(each.kind == "dead_end" for each in walker.findings)
        outcome = "timeout" if ending == "timeout" else "stuck" if stuck else "explored"
        fields: dict[str, Any] = {"findings": walker.findings, "controls": self._controls}
        fields["outcome"] = "finished" if walker.finished or ending == "quit" else outcome
        if not walker.visits:
            return fields
        chart, reckoning = walker.chart, Reckoning(walker)
        if fields["outcome"] == "explored" and chart.exits:
            fields["outcome"] = "stuck"
        cells = [
            (*chart.points[name][::2], walker.visits[name]) for name in sorted(reckoning.floor)
        ]
        paths = [[point[::2] for point in path] for path in walker.paths if len(path) > 1]
        heat = Heat(kind=chart.kind, cell_size=chart.size, cells=cells, paths=paths)
        return fields | {"map": heat, "exploration_coverage": round(reckoning.coverage, 4)}

    def _round(self) -> bool:
        walker = self.walker
        walker.survey()
        if self._body.plan.goal == "reach_exit":
            self._leave()
        elif not self._left_once:
            walker.exits |= {cell for each in walker.chart.exits for cell in each.around}
            walker.exits -= {walker.home}
        known = len(walker.visits)
        while walker.go(walker.unwalked):
            walker.unwalked.discard(walker.cell or "")
        knocked = self._knock()
        if knocked or len(walker.visits) > known:
            return True
        if Reckoning(walker).barriers() and not self._searched:
            self._search()
            return True
        return self._conclude()

    def _knock(self) -> bool:
        """Try each thing in the way once: it may be a door, a crate or an enemy."""
        walker, chart = self.walker, self.walker.chart
        shut: dict[str, Link] = {}
        for cell in sorted(walker.visits.keys() & chart.points.keys()):
            for link in ((cell, other) for other in chart.near[cell] if other not in walker.visits):
                if (blocker := chart.blocker(link)) and blocker.name not in self._knocked:
                    shut.setdefault(cell, link)
        knocked = False
        while shut and walker.go(shut):
            link = shut.pop(walker.cell or "")
            if (blocker := chart.blocker(link)) and blocker.name not in self._knocked:
                self._knocked.add(blocker.name)
                knocked = True
                self._press(link)
            shut = {
                cell: link
                for cell, link in shut.items()
                if (blocker := chart.blocker(link)) and blocker.name not in self._knocked
            }
        return knocked

    def _press(self, link: Link) -> bool:
        self.walker.aim = link[1]
        return self.walker.push(self.walker.chart.points[link[1]])

    def _search(self) -> None:
        """Walk everything again, tapping the buttons, for a lever, a chest or a key."""
        self._searched = True
        left = set(self.walker.visits)
        while self.walker.go(left, tapping=True):
            left -= {self.walker.cell or ""}
        self._knocked.clear()

    def _conclude(self) -> bool:
        """Returns whether there is more to do."""
        walker, body = self.walker, self._body
        reckoning = Reckoning(walker)
        barriers = reckoning.barriers()
        if not walker.go({walker.home}) and self._escape():
            return True
        for barrier in barriers:
            if walker.go({barrier.link[0]}) and self._press(barrier.link):
                return True
        if barriers and body.seconds - walker.gained_at <= STUCK_SECONDS:
            body.do("wait", 2, True, False)
            return True
        self._report(reckoning)
        return self._leave()

    def _escape(self) -> bool:
        """Try to leave a place with no way home. Returns whether that changed anything."""
        walker, body, chart = self.walker, self._body, self.walker.chart
        pen = chart.spread(walker.cell, walker.is_open) if walker.cell else set()
        if len(pen) >= len(chart.points) * _PEN_SHARE:
            if walker.unwalked & chart.spread(walker.home, walker.is_open):
                walker.hazards |= pen
                walker.restart()
            return False
        aim, began = walker.aim or walker.home, body.seconds
        if walker.cell in walker.hazards:
            walker.hazards |= {aim} - {walker.home}
            walker.restart()
        self._leave()
        while body.seconds - began <= STUCK_SECONDS and not walker.knows("dead_end", body.at):
            turn = [walker.random.uniform(-3, 3) * chart.size for _ in range(2)]
            walker.push((body.at[0] + turn[0], body.at[1], body.at[2] + turn[1]))
            body.do("wait", 1, True, False)
            walker.bumps.clear()
            if walker.go({walker.home}):
                return True
        message = f"A potential dead end: the player was trapped for over {STUCK_SECONDS} s."
        walker.flag("dead_end", message, body.at)
        spot = chart.nearest(body.at, chart.points)
        fresh = ({spot} | pen) - walker.hazards - {walker.home}
        walker.hazards |= fresh or ({aim} - {walker.home})
        walker.restart()
        return True

    def _report(self, reckoning: Reckoning) -> None:
        walker, chart = self.walker, self.walker.chart
        for barrier in reckoning.barriers():
            name = barrier.blocker.name if barrier.blocker else ""
            message = (
                f"A potential dead end: {name or 'something'} kept the player from "
                f"{len(barrier.area)} cells for over {STUCK_SECONDS} s."
            )
            walker.flag("dead_end", message, self._approach(barrier.link), subject=name)
        for link, blocker in reckoning.invisible_walls():
            message = f"{blocker.name} blocks the way, and has no picture."
            if not any(f.subject == blocker.name and f.kind != "dead_end" for f in walker.findings):
                walker.flag("invisible_wall", message, self._approach(link), subject=blocker.name)
        for area in reckoning.unreachable():
            if not walker.knows("unreachable", middle := chart.middle(area)):
                walker.go({chart.facing(area, walker.visits.keys() & chart.points, 1)[0][0]})
                walker.flag("unreachable", f"No way leads to these {len(area)} cells.", middle)

    def _approach(self, link: Link) -> Point:
        """Stand against what shuts `link`, for the screenshot. Returns where that is."""
        if self.walker.go({link[0]}):
            self._press(link)
            return self._body.at
        return self.walker.chart.points[link[0]]

    def _leave(self) -> bool:
        """Go out by an exit. Returns whether it let the player by, to cells not yet walked."""
        walker, chart = self.walker, self.walker.chart
        exits = {each.door: each for each in chart.exits}
        if not exits or walker.finished:
            return False
        shunned, walker.exits = walker.exits, set()
        if not walker.go(exits):
            walker.exits = shunned
            return False
        walker.push(middle := exits[walker.cell or ""].middle)
        if not chart.announces_finish:
            walker.finished = True
            if self._body.plan.goal == "reach_exit" or not walker.unwalked - shunned:
                raise Over("finished")
        elif self._left_once and self._searched:
            self._body.do("wait", STUCK_SECONDS + 1, True, False)
            walker.push(middle)
            message = "A potential dead end: the player reached the exit, and the level went on."
            walker.flag("dead_end", message, self._body.at)
            raise Over("")
        elif self._left_once:
            self._search()
        self._left_once = True
        return True
