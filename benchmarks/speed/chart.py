"""The chart of first words that the docs show."""

from pathlib import Path

from matplotlib.figure import Figure

from .samples import Samples

_OURS, _THEIRS = "#2a6fb0", "#9aa3ad"
_BARS = {
    "ForbocAI: validated action": ("action ms: ours", _OURS),
    "ForbocAI: first word, line typed": ("first word ms: ours, typed", _OURS),
    "ForbocAI: first word, line unseen": ("first word ms: ours", _OURS),
    "nobodywho: first word": ("first word ms: nobodywho", _THEIRS),
    "llama-cpp-python: first word": ("first word ms: llama-cpp-python", _THEIRS),
}


def draw(results: dict[str, Samples], path: Path) -> None:
    """Write a panel for each model."""
    figure = Figure((10, 2.9), layout="constrained")
    panels = figure.subplots(1, len(results), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (model, samples) in zip(panels, results.items(), strict=True):
        for label, (name, colour) in reversed(_BARS.items()):
            median, p95 = samples.median(name), samples.p95(name)
            bars = panel.barh(label, median, xerr=[[0], [p95 - median]], color=colour, capsize=3)
            panel.bar_label(bars, [f"{median:,.0f}"], padding=5)
        panel.set(title=model, xlabel="Median milliseconds, with a line to p95", xmargin=0.15)
        panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
