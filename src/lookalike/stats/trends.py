"""How a score changes over checkpoints."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lookalike.stats.bootstrap import Bootstrap
from lookalike.stats.intervals import Estimate, from_t


def slopes(scores: pl.DataFrame, milestones: Sequence[str], reference: str, draws: int, seed: int) -> pl.DataFrame:
    """milestone, group, estimate, low, high, p: the least-squares slope of mean NSS against each milestone.

    A null group is the reference's slope minus the other observers'. The variance has two parts: that of resampling
    observers and images, and the scatter of the checkpoints about the line. Checkpoints of a run are taken as
    independent, which flatters a little.
    """
    rows = []
    for milestone in milestones:
        known = scores.drop_nulls(["nss", milestone]).with_columns(x=pl.col(milestone).cast(float))
        x = pl.col("x") - pl.col("x").mean()
        trials = known.group_by("observer", "image", "group", "label", maintain_order=True).agg(
            slope=pl.when(pl.col("x").n_unique() > 1).then((x * pl.col("nss")).sum() / (x**2).sum()).round(9)
        )
        if not trials["slope"].count():
            continue
        bootstrap, own = Bootstrap(trials.drop_nulls(), draws, seed), pl.col("group") == reference
        sides: dict[str | None, list[pl.Expr]] = {g: [pl.col("group") == g] for g in known["group"].unique().sort()}
        if reference in sides and len(sides) > 1:
            sides[None] = [own, ~own]
        for group, (first, *second) in sides.items():
            drawn, mean = bootstrap.mean(pl.when(first).then("slope")), pl.col("nss").filter(first).mean()
            for other in second:
                drawn = drawn - bootstrap.mean(pl.when(other).then("slope"))
                mean = mean - pl.col("nss").filter(other).mean()
            points = known.group_by("run", "epoch", "x", maintain_order=True).agg(mean).drop_nulls()
            units = trials.filter(pl.any_horizontal(first, *second)).select(pl.n_unique("observer", "image")).row(0)
            df = min(len(points) - 2, min(units) - 1 - len(second))
            if df > 0 and points["x"].n_unique() > 1 and np.isfinite(drawn[0]):
                scatter = np.polyfit(points["x"], points["nss"], 1, cov=True)[1][0, 0]
                rows.append((milestone, group, *from_t(drawn[0], np.sqrt(np.nanvar(drawn[1:]) + scatter), df)))
    schema = {"milestone": pl.String, "group": pl.String, **dict.fromkeys(Estimate._fields, pl.Float64)}
    return pl.DataFrame(rows, schema, orient="row")
