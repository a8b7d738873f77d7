"""Write runs as one HTML page that needs no other file, and runs no script."""

import base64
import io
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from ..protocol.files import replacing
from .results import Batch, Finding, Run

_PICTURE_PIXELS = (960, 960)
# The least visits for each colour of the heat map.
_HEAT = (0, 1, 2, 4, 8)


def write_html(path: Path, batch: Batch) -> None:
    """Write the page. Everything from the game is escaped."""
    source = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = pages.from_string(source).render(batch=batch, heat=_heat, plot=_plot, picture=_picture)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _heat(run: Run) -> dict[str, Any]:
    """Return the map's shapes, in cells."""
    size = run.map.cell_size

    def place(point: Sequence[float]) -> tuple[float, float]:
        return round(point[0] / size, 2), round(point[-1] / size, 2)

    layers = [list[str]() for _ in _HEAT]
    spots = [place(cell[:2]) for cell in run.map.cells]
    for (x, y), (_, _, visits) in zip(spots, run.map.cells, strict=True):
        layers[sum(visits >= least for least in _HEAT) - 1].append(f"M{x:g} {y:g}h0")
    pins = {n: place(f.position) for n, f in enumerate(run.findings, 1) if f.position}
    xs, ys = zip(*spots, *pins.values(), strict=True)
    width, height = max(xs) - min(xs) + 4, max(ys) - min(ys) + 4
    paths = [[place(point) for point in path] for path in run.map.paths]
    return {
        "box": f"{min(xs) - 2:g} {min(ys) - 2:g} {width:g} {height:g}",
        "layers": ["".join(layer) for layer in layers],
        "path": "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in path) for path in paths),
        "start": paths[0][0] if paths else None,
        "pins": pins,
        "pin": round(max(width, height) / 55, 2),
    }


def _plot(curve: Sequence[tuple[float, float]], seconds: float) -> dict[str, Any]:
    """Return a step line in a box of 100 by 100."""
    low, high = min(0, *(value for _, value in curve)), max(value for _, value in curve)
    steps = [
        f"{100 * time / (seconds or 1):.2f}V{100 - 100 * (value - low) / (high - low or 1):.2f}"
        for time, value in curve
    ]
    line = "M" + steps[0].replace("V", " ") + "".join(f"H{step}" for step in steps[1:]) + "H100"
    return {"line": line, "low": f"{low:g}", "high": f"{high:g}"}


def _picture(finding: Finding) -> str:
    if not finding.screenshot or not Path(finding.screenshot).is_file():
        return ""
    with Image.open(finding.screenshot) as image, io.BytesIO() as packed:
        image.thumbnail(_PICTURE_PIXELS)
        image.convert("RGB").save(packed, "JPEG", quality=85)
        return "data:image/jpeg;base64," + base64.b64encode(packed.getvalue()).decode()
