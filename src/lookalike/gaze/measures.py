"""How widely observers look."""

import polars as pl


def trial_measures(points: pl.DataFrame, images: pl.DataFrame) -> pl.DataFrame:
    """For each trial: dispersion, var(x) + var(y) in square degrees; mean distance to the centre, in degrees.

    Variances are sample variances, so that they do not shrink with the count. One point has no dispersion.
    """
    x = (pl.col("x") - pl.col("width") / 2) / pl.col("degree")
    y = (pl.col("y") - pl.col("height") / 2) / pl.col("degree")
    return (
        points.join(images.select("image", "width", "height", "degree"), on="image", maintain_order="left")
        .group_by("image", "observer", maintain_order=True)
        .agg(points=pl.len(), dispersion=x.var() + y.var(), distance=(x**2 + y**2).sqrt().mean())
        # Grouped sums depend on the order in which threads finish. Rounding keeps that out of store keys.
        .with_columns(pl.col("dispersion", "distance").round(6))
    )
