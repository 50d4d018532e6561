"""Intervals, tests and corrections that need neither a model nor resampling."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

ALPHA = 0.05
_RANGES = dict.fromkeys(["auc", "deletion", "insertion", "share"], (0, 1)) | dict.fromkeys(
    ["cc", "faithfulness"], (-1, 1)
)


class Estimate(NamedTuple):
    """With its 95% interval, and the two-sided p value against 0."""

    estimate: float
    low: float
    high: float
    p: float


def from_t(estimate: float, std_error: float, df: float) -> Estimate:
    reach = float(special.stdtrit(df, 1 - ALPHA / 2)) * std_error
    p = float(2 * special.stdtr(df, -abs(estimate) / std_error)) if std_error else float(estimate == 0)
    return Estimate(estimate, estimate - reach, estimate + reach, p)


def t_test(first: pl.Series, second: pl.Series | None = None) -> Estimate | None:
    """The mean of independent values, or Welch's difference of two means. None if there are too few."""
    samples = [values.drop_nulls().sort().to_numpy() for values in (first, second) if values is not None]
    if min(map(len, samples)) < 2:
        return None
    variances = np.array([values.var(ddof=1) / len(values) for values in samples])
    parts = sum(variance**2 / (len(values) - 1) for variance, values in zip(variances, samples, strict=True))
    difference = samples[0].mean() - (0 if second is None else samples[1].mean())
    return from_t(float(difference), float(variances.sum() ** 0.5), variances.sum() ** 2 / parts if parts else 1)


def image_means(table: pl.DataFrame, value: str, by: Sequence[str]) -> pl.DataFrame:
    """For each cell of `by`, in which a row is an image: the mean of `value`, low, high, and images.

    The interval is Student's, cut to what the value can be; or Wilson's, for a share of hits.
    """
    rows = []
    for cell, images in table.drop_nulls(value).group_by(by, maintain_order=True):
        found = t_test(images[value])
        bounds = wilson(float(images[value].sum()), len(images)) if value == "hit" else found and found[1:3]
        rows.append((*cell, found.estimate if found else images[value][0], *(bounds or (None, None)), len(images)))
    schema: dict[str, Any] = {
        **table.select(by).schema,
        **dict.fromkeys(["mean", "low", "high"], pl.Float64),
        "images": pl.Int64,
    }
    possible = _RANGES.get(value, (None, None))
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("low", "high").clip(*possible))


def wilson(successes: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval of a proportion."""
    z = 1.959964
    centre, spread = successes + z**2 / 2, z * (successes * (1 - successes / count) + z**2 / 4) ** 0.5
    return (centre - spread) / (count + z**2), (centre + spread) / (count + z**2)


def holm(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's correction over a family of p values."""
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)
