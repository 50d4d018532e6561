"""What all charts share: colours, readers' names, tooltips and axes."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import altair as alt
import polars as pl

from lookalike.figures.names import METHOD_COLOURS, NAMES, PALETTE, shown

Chart = alt.TopLevelMixin


def colour(field: str, levels: Sequence[Any], title: str | None = None) -> alt.Color:
    colours = [PALETTE[i % len(PALETTE)] for i in range(len(levels))]
    return alt.Color(f"{field}:N", title=title).scale(domain=list(levels), range=colours)


def named(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return table.with_columns(pl.col(columns).replace(NAMES))


def tips(table: pl.DataFrame) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"{c.name}:Q", format=".3~f") if c.dtype.is_numeric() else alt.Tooltip(f"{c.name}:N") for c in table
    ]


def value_axis(field: str, title: str) -> alt.X:
    return alt.X(f"{field}:Q", title=title).scale(zero=False, padding=12).axis(tickCount=5, labelFlush=False)


def method_colour(methods: Sequence[str]) -> alt.Color:
    """For a column of readers' names. Baselines are grey, and a study's own maps take the spare colours."""
    spare = cycle(PALETTE[3:])
    scale = alt.Scale(domain=[shown(m) for m in methods], range=[METHOD_COLOURS.get(m) or next(spare) for m in methods])
    return alt.Color("method:N", title=None, scale=scale).legend(columns=4)
