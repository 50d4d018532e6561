"""Floors, the ceiling, and further metrics."""

import polars as pl
from markupsafe import Markup

from lookalike.baselines import ELSEWHERE, PEERS
from lookalike.chapters.common import estimate, in_order, standings, with_cell
from lookalike.figures import charts, html
from lookalike.figures.encodings import Chart
from lookalike.figures.html import number
from lookalike.figures.names import shown
from lookalike.gaze.scorer import ALL_METRICS
from lookalike.pipeline.edition import Edition


def _order(edition: Edition) -> list[str]:
    return [PEERS, *edition.attention.methods, *edition.bounds.floors]


def chart(edition: Edition, means: pl.DataFrame, metrics: list[str]) -> Chart:
    table = means.filter(pl.col("measure").is_in(metrics))
    table = table.with_columns(label=pl.Series([shown(metric) for metric in table["measure"]], dtype=pl.String))
    titles = [shown(metric) for metric in metrics]
    return charts.intervals(table, "method", _order(edition), edition.panel.groups, titles, "Mean", own_scales=True)


def share_chart(edition: Edition, shares: pl.DataFrame) -> Chart:
    table, title = shares.filter(measure="nss").drop_nulls("mean"), "Share of the way from floor to ceiling"
    labels = edition.study.labels.classes
    return charts.intervals(table, "method", _order(edition), edition.panel.groups, labels, title, marks=[0, 1])


def verdict(edition: Edition, means: pl.DataFrame, shares: pl.DataFrame) -> Markup:
    group = edition.study.observers.reference
    nss = dict(means.filter(group=group, measure="nss")["method", "mean"].rows())
    found = shares.filter(pl.col("method").is_in(edition.attention.methods), group=group, measure="nss")
    if found["mean"].count() == 0:
        return html.paragraph(
            f"For “{group}” the ceiling cannot be told from the floor, or one of them is missing, so no share of the",
            "way between them is defined.",
        )
    best = found.sort("mean", descending=True, nulls_last=True).row(0, named=True)
    return html.paragraph(
        f"For “{group}”, on {best['images']} images, the floor is an NSS of {number(nss[ELSEWHERE])} and the ceiling",
        f"{number(nss[PEERS])}. The best method, {shown(best['method'])}, gets",
        f"{estimate(best['mean'], best['low'], best['high'], '.0%')} of the way. With uncorrected intervals:",
    ) + standings(found, "Above the floor", "Below the floor", "Not clearly different from the floor")


def share_table(edition: Edition, shares: pl.DataFrame, intervals: bool = True) -> Markup:
    """For the reference group: a row a map, a column a metric."""
    found = in_order(shares.filter(pl.col("group") == edition.study.observers.reference), method=_order(edition))
    cells = with_cell(found if intervals else found.with_columns(low=None, high=None), ".0%")
    columns = {"method": "Map"} | {metric: shown(metric).partition(" (")[0] for metric in ALL_METRICS}
    return html.table(cells.pivot("measure", index="method", values="cell"), columns)


def best_by_metric(edition: Edition, means: pl.DataFrame) -> Markup:
    found = means.filter(pl.col("method").is_in(edition.attention.methods), group=edition.study.observers.reference)
    merit = pl.when(measure="kl").then(-pl.col("mean")).otherwise("mean")
    winners = in_order(found.filter(merit == merit.max().over("measure")), measure=ALL_METRICS)
    lines = [
        html.fill("{} by {}", shown(method), html.listing(shown(metric).partition(" (")[0] for metric in metrics))
        for method, metrics in winners.group_by("method", maintain_order=True).agg("measure").rows()
    ]
    return (
        html.paragraph(html.fill("For the reference group, the best mean is: {}.", Markup("; ").join(lines)))
        if lines
        else Markup()
    )
