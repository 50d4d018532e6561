"""Intervals by resampling. Trials share observers and share images, so both are resampled."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from lookalike.rasters import Floats
from lookalike.stats.intervals import ALPHA

_SUMMARY = pl.Schema({"mean": pl.Float64, "low": pl.Float64, "high": pl.Float64, "images": pl.Int64})


class Bootstrap:
    """A statistic is an array: its observed value, and then its value in each draw.

    Observers are drawn within their group, and images within their label, where the table has those columns.
    """

    def __init__(self, trials: pl.DataFrame, draws: int, seed: int) -> None:
        self._trials, random = trials.sort("observer", "image", maintain_order=True), np.random.default_rng(seed)
        self._place = tuple(self._trials[unit].rank("dense").to_numpy() - 1 for unit in ("observer", "image"))
        self._weights = []
        for unit, kind in (("observer", "group"), ("image", "label")):
            units = trials.select(unit, kind=kind if kind in trials.columns else 0).unique(unit).sort(unit)
            weights = np.ones((draws + 1, len(units)))
            for members in units.with_row_index().group_by("kind", maintain_order=True).agg("index")["index"]:
                weights[1:, members] = random.multinomial(len(members), np.full(len(members), 1 / len(members)), draws)
            self._weights.append(weights)

    def total(self, value: pl.Expr) -> Floats:
        observers, images = self._weights
        cells = np.zeros((observers.shape[1], images.shape[1]))
        np.add.at(cells, self._place, self._trials.select(value.cast(float).fill_null(0)).to_series().to_numpy())
        return np.einsum("di,di->d", observers @ cells, images)

    @np.errstate(invalid="ignore")
    def mean(self, value: pl.Expr) -> Floats:
        """Of the rows in which `value` is not null."""
        return self.total(value) / self.total(value.is_not_null())

    @np.errstate(invalid="ignore", divide="ignore")
    def cohens_d(self, first: pl.Expr, second: pl.Expr) -> Floats:
        """The difference of two means, over the pooled SD of their trials."""
        counts = [self.total(side.is_not_null()) for side in (first, second)]
        means = [self.mean(side) for side in (first, second)]
        squares = sum(self.total(s**2) - n * m**2 for s, n, m in zip((first, second), counts, means, strict=True))
        return (means[0] - means[1]) / np.sqrt(squares / (counts[0] + counts[1] - 2))

    def summary(self, statistic: Floats) -> tuple[float | None, float | None, float | None]:
        """The value and its 95% interval. With one observer or one image there is nothing to resample."""
        if not np.isfinite(statistic[0]):
            return None, None, None
        if min(weights.shape[1] for weights in self._weights) < 2:
            return float(statistic[0]), None, None
        low, high = np.quantile(statistic[np.isfinite(statistic)], [ALPHA / 2, 1 - ALPHA / 2]).tolist()
        return float(statistic[0]), low, high


def mean_intervals(trials: pl.DataFrame, values: Sequence[str], by: list[str], draws: int, seed: int) -> pl.DataFrame:
    """For each cell of `by` and each value (`measure`): its mean, low, high, and the images behind it."""
    rows = []
    for cell, table in trials.sort(by, maintain_order=True).group_by(by, maintain_order=True):
        scored = [value for value in values if table[value].count()]
        bootstrap = Bootstrap(table.filter(pl.any_horizontal(pl.col(values).is_not_null())), draws, seed)
        for value in scored:
            images = table.drop_nulls(value)["image"].n_unique()
            rows.append((*cell, *bootstrap.summary(bootstrap.mean(pl.col(value))), images, value))
    return pl.DataFrame(rows, {**trials.select(by).schema, **_SUMMARY, "measure": pl.String}, orient="row")


def ratio_intervals(trials: pl.DataFrame, by: list[str], draws: int, seed: int) -> pl.DataFrame:
    """For each cell of `by`: mean(`part`) / mean(`whole`) over the trials that have both, with low, high and images.

    It is not clipped, and it is null where the interval of mean(`whole`) holds 0.
    """
    rows = []
    complete = trials.drop_nulls(["part", "whole"]).sort(by, maintain_order=True)
    for cell, table in complete.group_by(by, maintain_order=True):
        bootstrap = Bootstrap(table, draws, seed)
        part, whole = bootstrap.mean(pl.col("part")), bootstrap.mean(pl.col("whole"))
        _, low, high = bootstrap.summary(whole)
        defined = low is not None and high is not None and low * high > 0
        rows.append((*cell, *bootstrap.summary(part / (whole if defined else np.nan)), table["image"].n_unique()))
    return pl.DataFrame(rows, {**trials.select(by).schema, **_SUMMARY}, orient="row")


def effect_sizes(
    trials: pl.DataFrame, pairs: Sequence[Sequence[Mapping[str, str]]], draws: int, seed: int
) -> pl.DataFrame:
    """d, d_low, d_high of `score`, a row for each pair of sides. A side is the trials with some values in columns."""
    bootstrap = Bootstrap(trials.drop_nulls("score"), draws, seed)
    rows = [bootstrap.summary(bootstrap.cohens_d(*(pl.when(**side).then("score") for side in pair))) for pair in pairs]
    return pl.DataFrame(rows, dict.fromkeys(["d", "d_low", "d_high"], pl.Float64), orient="row")
