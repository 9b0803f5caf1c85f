"""A summary as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from math import floor, log10
from typing import Any

from pywumpus.core.text import counted
from pywumpus.experiments.summary import ALL, Summary


def format_summary(summary: Summary) -> str:
    lines = [
        f"{summary['name']}: {counted(summary['games'], 'game')} of {summary['game']}",
        "Means, with their 95% confidence intervals.",
    ]
    for group in summary["scenarios"]:
        lines += ["", *_tables(group["scenario"], group, summary["score"])]
    lines += [
        "",
        *_tables("all scenarios" * bool(summary["scenarios"]), summary[ALL], summary["score"]),
    ]
    return "".join(f"{line}\n" for line in lines)


def _tables(title: str, group: Mapping[str, Any], score: str) -> Iterator[str]:
    agents = group["agents"]
    measures = dict.fromkeys(column for agent in agents for column in agent["measures"])
    outcomes = sorted({outcome for agent in agents for outcome in agent["outcomes"]})
    rows = [[title, *(agent["agent"] for agent in agents)]]
    rows.append(["games", *(f"{agent['games']:,}" for agent in agents)])
    for outcome in outcomes:
        rates = (_rate(agent["outcomes"].get(outcome, 0), agent["games"]) for agent in agents)
        rows.append([f"outcome {outcome}", *rates])
    for column in measures:
        cells = (_mean(agent["measures"].get(column), agent["games"]) for agent in agents)
        rows.append([column.replace("_", " "), *cells])
    yield from _aligned(rows)
    for difference in group["differences"]:
        pair = f"{difference['agent']} minus {difference['minus']}"
        yield f"{score}, {pair}, world by world: {_mean(difference, agents[0]['games'], '+')}"


def _rate(count: int, games: int) -> str:
    """Never round a rare outcome to none, or a usual one to all."""
    text = f"{count / games:.1%}"
    return f"{count:,} of {games:,}" if text in ("0.0%", "100.0%") and 0 < count < games else text


def _mean(estimate: Mapping[str, Any] | None, games: int, sign: str = "") -> str:
    if not estimate or not estimate["count"]:
        return "none"
    mean, margin = estimate["mean"], estimate["margin"]
    if margin:
        decimals = max(0, 1 - floor(log10(margin)))  # Two digits of the margin.
        text = f"{mean:{sign},.{decimals}f} +/- {margin:,.{decimals}f}"
    else:
        text = f"{mean:{sign if mean else ''},.10g}"
    return text if estimate["count"] == games else f"{text} (of {estimate['count']:,})"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield "   ".join([label.ljust(widths[0]), *padded])
