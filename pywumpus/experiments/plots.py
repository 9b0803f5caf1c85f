"""A summary as figures for a paper: vector and bitmap, legible in grey and to the colour-blind."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from pywumpus.core.text import write_bytes
from pywumpus.experiments.summary import ALL, AgentComparison, Summary

Group = Mapping[str, Any]

# The palette of Okabe and Ito.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "osD^vPX"
_HATCHES = ["", "////", "....", "xxxx", "\\\\\\\\", "++++"]
_ERROR_BARS = {"markersize": 3.5, "linewidth": 1, "capsize": 2, "capthick": 0.8}
_COLUMN_INCHES = 3.4
_STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "font.size": 9,
    "text.parse_math": False,  # A '$' in an agent's name is a dollar sign.
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.4,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


def draw_plots(summary: Summary, folder: Path) -> None:
    """Write each figure to `folder`, as PDF and as PNG."""
    folder.mkdir(exist_ok=True)
    with matplotlib.rc_context(_STYLE):
        for name, figure in _figures(summary):
            for suffix, metadata in (("pdf", {"CreationDate": None}), ("png", None)):
                image = io.BytesIO()
                figure.savefig(
                    image, format=suffix, dpi=300, metadata=metadata, bbox_inches="tight"
                )
                write_bytes(folder / f"{name}.{suffix}", image.getvalue())


def _figures(summary: Summary) -> Iterator[tuple[str, Figure]]:
    """Yield each figure with the name of its file."""
    whole = summary[ALL]
    score = summary["score"]
    groups: list[AgentComparison] = [*summary["scenarios"]] or [whole]
    for measure in (score, "steps"):
        series = {
            agent["agent"]: [group["agents"][n]["measures"].get(measure) for group in groups]
            for n, agent in enumerate(whole["agents"])
        }
        yield measure, _intervals(groups, series, f"Mean {measure} (95% CI)")
    if whole["differences"]:
        series = {
            f"{pair['agent']} \N{MINUS SIGN} {pair['minus']}": [g["differences"][n] for g in groups]
            for n, pair in enumerate(whole["differences"])
        }
        label = f"Paired difference in {score} (95% CI)"
        yield "differences", _intervals(groups, series, label, mark_zero=True)
    yield "outcomes", _outcomes(whole["agents"])


def _intervals(
    groups: Sequence[Group], series: Mapping[str, list[Any]], label: str, mark_zero: bool = False
) -> Figure:
    """Draw curves over a sweep of one number, and otherwise a row for each interval."""
    sweep = _sweep(groups)
    rows = len(series) * len(groups)
    figure = Figure((_COLUMN_INCHES, 2.5 if sweep else 0.9 + 0.2 * rows))
    axes = figure.subplots()
    looks = zip(series.items(), cycle(_COLOURS), cycle(_MARKERS), strict=False)
    for index, ((name, estimates), colour, marker) in enumerate(looks):
        means = [e["mean"] if e and e["count"] else float("nan") for e in estimates]
        margins = [(e and e["margin"]) or 0 for e in estimates]
        style: dict[str, Any] = {"label": name, "color": colour, "marker": marker, **_ERROR_BARS}
        if sweep:
            points = sorted(zip(sweep[1], means, margins, strict=True))
            axes.errorbar(*zip(*points, strict=True), **style)
        else:
            offset = 0.7 * (index - (len(series) - 1) / 2) / len(series)
            places = [n + offset for n in range(len(groups))] if len(groups) > 1 else [index]
            axes.errorbar(means, places, xerr=margins, linestyle="none", **style)
    if sweep:
        axes.set(xlabel=sweep[0].replace("_", " ").capitalize(), ylabel=label, xticks=sweep[1])
    else:
        names = [group["scenario"] for group in groups] if len(groups) > 1 else list(series)
        axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(axis="y", length=0)
    axes.grid(axis="y" if sweep else "x")
    if mark_zero:
        (axes.axhline if sweep else axes.axvline)(0, color="0.3", linewidth=0.6, linestyle="--")
    if len(groups) > 1:
        _legend(figure, axes.containers, list(series))
    return figure


def _sweep(groups: Sequence[Group]) -> tuple[str, list[float]] | None:
    """Return the name and values of what is swept, if that is one number or several in step."""
    swept = [group.get("swept", {}) for group in groups]
    try:
        values = [{float(value) for value in each.values()} for each in swept]
    except (TypeError, ValueError):
        return None
    if all(len(distinct) == 1 for distinct in values):
        return " and ".join(swept[0]), [min(distinct) for distinct in values]
    return None


def _outcomes(agents: Sequence[Group]) -> Figure:
    """Draw a bar for each agent, divided by the shares of its outcomes."""
    figure = Figure((_COLUMN_INCHES, 1.0 + 0.25 * len(agents)))
    axes = figure.subplots()
    names = sorted({outcome for agent in agents for outcome in agent["outcomes"]})
    left = [0.0] * len(agents)
    for name, colour, hatch in zip(names, cycle(_COLOURS), cycle(_HATCHES), strict=False):
        shares = [100 * agent["outcomes"].get(name, 0) / agent["games"] for agent in agents]
        look: dict[str, Any] = {"color": colour, "hatch": hatch, "edgecolor": "white"}
        axes.barh(range(len(agents)), shares, 0.6, left, linewidth=0.5, **look)
        left = [done + share for done, share in zip(left, shares, strict=True)]
    axes.set(xlabel="Share of games (%)", xlim=(0, 100), ylim=(len(agents) - 0.5, -0.5))
    axes.set_yticks(range(len(agents)), [agent["agent"] for agent in agents])
    axes.tick_params(axis="y", length=0)
    _legend(figure, axes.containers, names)
    return figure


def _legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    columns = max(1, 48 // (6 + max(map(len, names))))
    figure.legend(handles, names, loc="outside upper center", ncols=columns, columnspacing=1.2)
