"""The score table: a row for each map and each observer of its image."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from lookalike.attention.variants import BLURRED
from lookalike.errors import LookalikeError, require_known
from lookalike.gaze.elsewhere import Elsewhere
from lookalike.gaze.geometry import on_image
from lookalike.gaze.maps import each_image
from lookalike.gaze.scorer import ALL_METRICS, METRICS, Scorer
from lookalike.rasters import rasterise
from lookalike.tables import as_frame


def score_maps(
    maps: Mapping[str, ArrayLike], fixations: Any, sigma: float, metrics: Sequence[str] = METRICS
) -> pl.DataFrame:
    """A row for each image and observer: image, observer, a column a metric, and `dropped`.

    Each map is (H, W), at its image's size. `fixations` (polars or pandas) has observer, image, x and y, and
    `sigma` is the gaze blur, all in image pixels. `dropped` counts fixations that are missing or off the image.
    Scores are null for a constant map, and for an observer with no fixation left.

    The metrics are nss, cc, auc, sauc (shuffled AUC), sim, kl and ig (information gain, in bits). sauc and ig set a
    map against the gaze on the other images in `maps`, and are null if there is none.
    """
    for metric in metrics:
        require_known("metric", metric, ALL_METRICS)
    if not 0 < sigma < math.inf:
        raise LookalikeError(f"sigma must be a positive number of pixels, not {sigma}.")
    table = as_frame(fixations)
    if lacking := {"observer", "image", "x", "y"} - set(table.columns):
        raise LookalikeError(f"The fixations have no column {', '.join(sorted(lacking))}.")
    table = table.select(pl.col("observer", "image").cast(pl.String), pl.col("x", "y").cast(pl.Float64))
    by_image = table.partition_by("image", as_dict=True)
    if unseen := [name for name in maps if (name,) not in by_image]:
        logging.getLogger("lookalike").warning("No fixations for %d maps, such as %r.", len(unseen), unseen[0])
    if len(unseen) == len(maps):
        raise LookalikeError(f"No map is named as an image of the fixations is, such as {list(by_image)[:3]}.")

    arrays = {name: checked_map(name, maps[name]) for name in maps if (name,) in by_image}
    sizes = [(name, values.shape[1], values.shape[0], sigma) for name, values in arrays.items()]
    images = pl.DataFrame(sizes, ["image", "width", "height", "sigma"], orient="row").with_columns(blur=0)
    points = table.join(images.with_row_index(), on="image").with_columns(
        kept=on_image(pl.col("width"), pl.col("height"))
    )
    trials = points.group_by("index", "image", "observer").agg(dropped=(~pl.col("kept")).sum())
    scores = score_table(as_predictors({"": arrays}, 0), points.filter("kept").select(table.columns), images, metrics)
    scored = trials.join(scores, on=["image", "observer"], how="left").sort("index", "observer")
    return scored.select("image", "observer", *metrics, "dropped")


def checked_map(name: str, values: ArrayLike) -> NDArray[np.floating]:
    array = np.asarray(values)
    if array.ndim != 2 or not array.size or not np.isfinite(array).all():
        raise LookalikeError(f"The map of {name} must be a finite array (H, W). Its shape is {array.shape}.")
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)


def as_predictors(maps: Mapping[str, Mapping[str, Any]], run: int, prefix: str = "") -> list[dict[str, Any]]:
    """{method: {image: array}} in the form that `score_table` takes."""
    return [{"method": prefix + m, "run": run, "blurred": m in BLURRED, "maps": found} for m, found in maps.items()]


def score_table(
    predictors: Sequence[dict[str, Any]], points: pl.DataFrame, images: pl.DataFrame, metrics: Sequence[str] = METRICS
) -> pl.DataFrame:
    """image, observer, method, run and the metrics. `images` has image, width, height, sigma and blur.

    A predictor has `method`, `run`, `blurred` and `maps`, {image: array}. Maps of any resolution are resized to
    their image here. Images without a map count only as other images, for shuffled AUC and information gain.
    """
    blur = dict(images.select("image", "blur").rows())
    elsewhere = Elsewhere(points, images)
    mapped = images.filter(pl.col("image").is_in(list({name for p in predictors for name in p["maps"]})))
    tables = [no_scores(metrics)]
    for image, gaze in each_image(points, mapped, "Scoring maps, in images"):
        scorer = Scorer(image, gaze, elsewhere)
        for predictor in (predictor for predictor in predictors if image in predictor["maps"]):
            values = rasterise(predictor["maps"][image], gaze.shape, blur[image] * predictor["blurred"])
            about = {"image": image, "observer": gaze.observers, "method": predictor["method"]}
            tables.append(pl.DataFrame(about | {"run": predictor["run"]} | scorer.score(values, metrics)))
    return pl.concat(tables, how="vertical_relaxed", rechunk=True).fill_nan(None)


def no_scores(metrics: Sequence[str]) -> pl.DataFrame:
    text = dict.fromkeys(["image", "observer", "method"], pl.String)
    return pl.DataFrame(schema={**text, "run": pl.Int32, **dict.fromkeys(metrics, pl.Float64)})
